exports_files(glob(["*.inc"]))
