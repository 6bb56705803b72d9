package install

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otiai10/copy"

	"github.com/tfwheel/tfwheel/internal/system/pyenv"
)

// undo removes the packages that were installed since the start, and puts back those that were there.
func (c *change) undo() error {
	displaced := setOf(slices.Concat(c.displacedPackages()...))
	removeFiles(c.root, slices.Concat(c.leftovers(), c.newFiles()), c.Libraries)
	// Any other file that is there now may have been saved meanwhile.
	return c.restoreAndEnd(func(name string) bool { return displaced[name] || !exists(c.in(name)) })
}

// restoreUnreplaced removes no package. It puts back each one of which no file now belongs to a new one.
func (c *change) restoreUnreplaced() error {
	taken, wanted := setOf(c.newFiles()), map[string]bool{}
	for _, names := range c.displacedPackages() {
		if !slices.ContainsFunc(names, func(name string) bool { return taken[name] }) {
			maps.Copy(wanted, setOf(names))
		}
	}
	return c.restoreAndEnd(func(name string) bool { return wanted[name] })
}

// displacedPackages returns the files of each package that has been removed or replaced since the start.
func (c *change) displacedPackages() (files [][]string) {
	now := c.packages()
	for i, record := range c.Kept {
		if c.Before[record] == "" || c.Before[record] == now[record] {
			continue
		}
		var names []string
		for _, path := range pyenv.RecordedFilesFrom(c.link(i), c.in(record)) {
			names = append(names, c.relative(path))
		}
		files = append(files, names)
	}
	return files
}

// leftovers returns what no package lists and is ours all the same: new bytecode, and what a pip that was ended had set aside or unpacked.
func (c *change) leftovers() []string {
	asAtStart, incoming := map[string]bool{}, setOf(c.Incoming)
	for i, name := range c.Kept {
		asAtStart[name] = isSameVersion(c.in(name), c.link(i))
	}
	return slices.DeleteFunc(filesBelow(c.root, c.Libraries), func(name string) bool {
		isSetAside := strings.HasPrefix(name, filepath.Join(c.Libraries, "~"))
		return asAtStart[name] || !isSetAside && !incoming[name] && !c.isBytecode(name)
	})
}

// isSameVersion goes by size and time, since the kept file may be a copy. One that is gone has been put back already.
func isSameVersion(path, kept string) bool {
	now, err := os.Lstat(path)
	then, keptErr := os.Lstat(kept)
	return keptErr != nil || err == nil && now.Size() == then.Size() && now.ModTime().Equal(then.ModTime())
}

func (c *change) isBytecode(name string) bool {
	return filepath.Ext(name) == ".pyc" && (filepath.Base(filepath.Dir(name)) == "__pycache__" || exists(c.in(strings.TrimSuffix(name, "c"))))
}

func (c *change) restoreAndEnd(isWanted func(name string) bool) error {
	for i, name := range c.Kept {
		if _, err := os.Lstat(c.link(i)); err != nil || !isWanted(name) {
			continue
		}
		if err := makeFolders(filepath.Dir(c.in(name))); err != nil {
			return err
		}
		if os.Rename(c.link(i), c.in(name)) == nil {
			continue
		}
		// site-packages is on another file system.
		if err := copy.Copy(c.link(i), c.in(name), copy.Options{PreserveTimes: true}); err != nil {
			return err
		}
	}
	return c.end()
}

// makeFolders is os.MkdirAll, but root gives each new folder to the owner of the one above.
func makeFolders(dir string) error {
	if exists(dir) {
		return nil
	}
	if err := errors.Join(makeFolders(filepath.Dir(dir)), os.Mkdir(dir, 0o755)); err != nil {
		return err
	}
	takeParentsOwner(dir)
	return nil
}

// removeFiles removes files of root, and the folders that this empties, but for one.
func removeFiles(root string, names []string, spared string) {
	for _, name := range names {
		for filepath.Base(name) != ".." && name != "." && name != spared && os.Remove(filepath.Join(root, name)) == nil {
			name = filepath.Dir(name)
			if info, err := os.Lstat(filepath.Join(root, name)); err != nil || !info.IsDir() {
				break
			}
		}
	}
}
