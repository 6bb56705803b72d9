package patches

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var runfilesUse = regexp.MustCompile(`\.runfiles/(\{[\w,]+\}|\w+)`)

// RepairRunfiles fixes a runfiles folder for a packaging script that looks for dir/tensorflow
// where Bazel wrote dir/__main__/tensorflow, or the same under the workspace's name.
// It returns the names that it made beside that folder; none if the script knows the layout.
func RepairRunfiles(dir, workspace string, script []byte) ([]string, error) {
	if workspace == "" {
		workspace = "__main__"
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	nested := filepath.Join(dir, workspace)
	if _, err := os.Stat(nested); err != nil || bytes.Contains(script, []byte("runfiles/"+workspace)) {
		return nil, nil
	}
	var made []string
	for _, use := range runfilesUse.FindAllSubmatch(script, -1) {
		for name := range strings.SplitSeq(strings.Trim(string(use[1]), "{}"), ",") {
			if name == workspace || slices.Contains(made, name) {
				continue
			}
			from, to := filepath.Join(nested, name), filepath.Join(dir, name)
			_, err := os.Lstat(from)
			switch {
			case err == nil:
				err = errors.Join(os.RemoveAll(to), copyLinks(from, to))
			case name == "external":
				err = gatherExternal(dir, workspace, made)
			default:
				continue
			}
			if err != nil {
				return made, err
			}
			made = append(made, name)
		}
	}
	return made, nil
}

// gatherExternal makes the external folder from the repositories that later Bazels put beside the workspace.
func gatherExternal(dir, workspace string, made []string) error {
	external := filepath.Join(dir, "external")
	if err := errors.Join(os.RemoveAll(external), os.Mkdir(external, 0o755)); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		_, ours := os.Lstat(filepath.Join(dir, workspace, name))
		if entry.IsDir() && name != workspace && name != "external" && ours != nil && !slices.Contains(made, name) {
			err = errors.Join(err, copyLinks(filepath.Join(dir, name), filepath.Join(external, name)))
		}
	}
	return err
}

// copyLinks makes real folders, since cp -R and rsync -a do not look into a link to one.
func copyLinks(from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		copied := filepath.Join(to, strings.TrimPrefix(path, from))
		if entry.IsDir() {
			return os.MkdirAll(copied, 0o755)
		}
		return os.Symlink(path, copied)
	})
}
