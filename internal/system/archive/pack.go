package archive

import (
	"archive/tar"
	"io"
	"io/fs"
	"path"
	"time"
)

// Pack writes the files and links of fsys as a tar archive under prefix, without any .git.
// The same files always give the same bytes.
func Pack(w io.Writer, fsys fs.FS, prefix string) error {
	out := tar.NewWriter(w)
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.Name() == ".git" || entry.Type()&^fs.ModeSymlink != 0:
			// Folders need no member, and opening a pipe would wait for ever.
			return nil
		}
		return packFile(out, fsys, name, entry, path.Join(prefix, name))
	})
	if err != nil {
		return err
	}
	return out.Close()
}

func packFile(out *tar.Writer, fsys fs.FS, name string, entry fs.DirEntry, packedName string) error {
	info, err := entry.Info()
	if err != nil {
		return err
	}
	// One time for all files also keeps make from regenerating a project's configure script.
	header := &tar.Header{Name: packedName, Mode: 0o644, ModTime: time.Unix(946684800, 0), Format: tar.FormatGNU}
	if info.Mode()&fs.ModeSymlink != 0 {
		header.Typeflag = tar.TypeSymlink
		if header.Linkname, err = fs.ReadLink(fsys, name); err != nil {
			return err
		}
		return out.WriteHeader(header)
	}
	if info.Mode()&0o100 != 0 {
		header.Mode = 0o755
	}
	file, err := fsys.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	header.Size = info.Size()
	if err := out.WriteHeader(header); err != nil {
		return err
	}
	_, err = io.Copy(out, file)
	return err
}
