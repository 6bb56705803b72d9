package install

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tfwheel/tfwheel/internal/system/store"
)

// makingFile is in the undo folder for as long as the environment is only half made.
const makingFile = "making"

// environmentPart matches the names that venv, virtualenv, uv and conda put at the top of a new environment.
var environmentPart = regexp.MustCompile(`^(s?bin|lib|lib64|libexec|local|include|share|etc|ssl|man|var|conda-meta|compiler_compat|\w+-conda\w*-linux-gnu|` +
	`Scripts|Lib|Include|Library|DLLs|libs|Tools|.+\.(dll|pdb)|pythonw?\.exe|LICENSE_PYTHON\.txt|` +
	`pyvenv\.cfg|\.gitignore|\.lock|CACHEDIR\.TAG|\.tfwheel-undo)$`)

// creation is an install into an environment that it makes itself.
type creation struct {
	root         string
	folderWasNew bool
	// found are the files that a killed run, or anyone since, had left there.
	found map[string]bool
	// made are the files of the bare environment. It is nil until that is finished.
	made map[string]bool
}

// isHalfMade reports whether a folder has only what a run left that was killed while it made the environment.
func isHalfMade(path string) bool {
	entries, _ := os.ReadDir(path)
	hasOthers := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !environmentPart.MatchString(entry.Name()) })
	// This is the last file that venv writes.
	isFinished := exists(path, "bin", "activate") || exists(path, "Scripts", "activate")
	return exists(path, undoDir, makingFile) && !hasOthers && !isFinished
}

func beginCreation(path string) (*creation, error) {
	c := &creation{root: resolved(path), folderWasNew: !exists(path)}
	c.found = setOf(c.files())
	return c, store.WriteFile(filepath.Join(c.root, undoDir, makingFile), nil, 0o644)
}

func (c *creation) parts() []string {
	names, _ := fs.Glob(os.DirFS(c.root), "*")
	return slices.DeleteFunc(names, func(name string) bool { return !environmentPart.MatchString(name) })
}

func (c *creation) files() (names []string) {
	for _, part := range c.parts() {
		names = append(names, filesBelow(c.root, part)...)
	}
	return names
}

// finish makes it an environment like any other, which no later run will remove.
func (c *creation) finish() error {
	c.made = setOf(c.files())
	return os.RemoveAll(filepath.Join(c.root, undoDir))
}

// undo removes the environment, and the folder unless it has gained other files. libraries is empty if there is none yet.
func (c *creation) undo(libraries string) {
	installed := &change{root: c.root}
	var listed []string
	if libraries != "" {
		installed = newChange(c.root, libraries)
		listed = installed.newFiles()
	}
	ours := slices.DeleteFunc(c.files(), func(name string) bool {
		return c.made != nil && !c.made[name] && !isBelow(name, installed.Libraries) && !installed.isBytecode(name)
	})
	removeFiles(c.root, slices.DeleteFunc(append(listed, ours...), func(name string) bool { return c.found[name] }), "")
	for _, part := range c.parts() {
		removeEmptyFolders(filepath.Join(c.root, part))
	}
	if c.folderWasNew {
		_ = os.Remove(c.root)
	}
}

func removeEmptyFolders(dir string) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		removeEmptyFolders(filepath.Join(dir, entry.Name()))
	}
	_ = os.Remove(dir)
}
