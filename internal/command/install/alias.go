package install

import (
	"archive/zip"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/version"
)

// writeAlias writes an empty wheel named tensorflow into dir, and returns its path and version. Without it, the first
// package that asks for "tensorflow" has pip write PyPI's files over those of tensorflow-rocm or of a renamed wheel.
func writeAlias(dir, release string) (path, aliasVersion string, err error) {
	aliasVersion = version.Cut(release, 3) + "+alias"
	path = filepath.Join(dir, "tensorflow-"+aliasVersion+"-py2.py3-none-any.whl")
	folder := "tensorflow-" + aliasVersion + ".dist-info/"
	members := [][2]string{
		{"METADATA", fmt.Sprintf("Metadata-Version: 2.1\nName: tensorflow\nVersion: %s\nSummary: Stands for the TensorFlow that tfwheel installed under another name\n", aliasVersion)},
		{"WHEEL", "Wheel-Version: 1.0\nGenerator: tfwheel\nRoot-Is-Purelib: true\nTag: py2-none-any\nTag: py3-none-any\n"},
		{"RECORD", strings.ReplaceAll("/METADATA,,\n/WHEEL,,\n/RECORD,,\n", "/", folder)},
	}
	return path, aliasVersion, store.Write(path, 0o644, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		for _, member := range members {
			content, err := archive.Create(folder + member[0])
			if err == nil {
				_, err = io.WriteString(content, member[1])
			}
			if err != nil {
				return err
			}
		}
		return archive.Close()
	})
}
