package workspace

import (
	"io/fs"
	"regexp"
	"strings"
)

// versionedFolder matches the start of a string such as "jpeg-9a" or "six-1.10.0/six.py".
var versionedFolder = regexp.MustCompile(`["']([A-Za-z][\w.-]*-[\w.]*\d[\w.]*)["'/]`)

// TopFolder returns the folder under which the dependency's archive has files such as these, or "" if it has them at its top.
// Where the tree strips no prefix, its build file names the folder in its paths.
func (d Dependency) TopFolder(tree, files fs.FS) string {
	// A prefix may reach into the archive, as ml_dtypes' does.
	top, inner, _ := strings.Cut(d.StripPrefix, "/")
	if _, err := fs.Stat(files, inner); err == nil {
		return top
	}
	if d.StripPrefix != "" || d.Git || d.BuildFile == "" {
		return d.StripPrefix
	}
	buildFile, _ := fs.ReadFile(tree, d.BuildFile)
	for _, match := range versionedFolder.FindAllSubmatch(buildFile, -1) {
		name := string(match[1])
		release := name[strings.LastIndex(name, "-")+1:]
		if _, err := fs.Stat(files, name); err != nil && strings.Contains(strings.Join(d.URLs, " "), release) {
			return name
		}
	}
	return ""
}
