package plan

import (
	"os"
	"path/filepath"

	"github.com/tfwheel/tfwheel/internal/store"
	"github.com/tfwheel/tfwheel/toolchains"
)

// identity is a tool with its place, for the folders and cache keys that name its path.
func identity(t tool) any { return []any{t.Kind, t.Version, t.Path, fingerprint(t)} }

// fingerprint changes when a tool is replaced, even by one of the same version. It is the same on every machine that has that tool.
func fingerprint(t tool) any {
	if t.Request != nil {
		return toolchains.Packages(t)
	}
	if t.Path == "" {
		return 0
	}
	files := []string{t.Path}
	switch t.Kind {
	case toolchains.CUDA:
		files = []string{filepath.Join(t.Path, "bin", "nvcc")}
	case toolchains.ROCm:
		files = []string{filepath.Join(t.Path, "bin", "hipcc")}
	case toolchains.CuDNN, toolchains.NCCL:
		files, _ = filepath.Glob(filepath.Join(t.Headers, string(t.Kind)+"*.h"))
	}
	digests := map[string]string{}
	for _, file := range files {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			digests[filepath.Base(file)], _ = store.FileDigest(file)
		}
	}
	return digests
}
