package pyenv

import (
	"encoding/csv"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Records returns the paths of the lists in which the packages of a site-packages folder name their files.
func Records(libraries string) (paths []string) {
	for _, pattern := range []string{"*.dist-info/RECORD", "*.egg-info/installed-files.txt"} {
		names, _ := fs.Glob(os.DirFS(libraries), pattern)
		for _, name := range names {
			paths = append(paths, filepath.Join(libraries, name))
		}
	}
	return paths
}

// RecordedFiles returns the paths that one of the [Records] names, and its own last.
func RecordedFiles(record string) []string { return RecordedFilesFrom(record, record) }

// RecordedFilesFrom is [RecordedFiles] for a record that is now kept at another path.
func RecordedFilesFrom(keptAt, record string) (paths []string) {
	text, _ := os.ReadFile(keptAt)
	dir := filepath.Dir(record)
	names := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	if filepath.Base(record) == "RECORD" {
		dir = filepath.Dir(dir)
		names = firstColumn(string(text))
	}
	for _, name := range names {
		path := filepath.Clean(name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, name)
		}
		if path != record {
			paths = append(paths, path)
		}
	}
	return append(paths, record)
}

// firstColumn stops at the first row that is cut off.
func firstColumn(text string) (cells []string) {
	rows := csv.NewReader(strings.NewReader(text))
	rows.FieldsPerRecord = -1
	for {
		row, err := rows.Read()
		if err != nil {
			return cells
		}
		cells = append(cells, row[0])
	}
}
