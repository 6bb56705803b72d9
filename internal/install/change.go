package install

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/otiai10/copy"

	"github.com/tfwheel/tfwheel/internal/pyenv"
	"github.com/tfwheel/tfwheel/internal/store"
)

const (
	// undoDir lies inside the environment, so it says nothing of another folder that is later given the same path.
	undoDir     = ".tfwheel-undo"
	journalFile = "journal.json"
)

// change is an install into an environment that exists. It works in place, and keeps a hard link to each
// of the packages' files. pip and uv remove a file before they write one, so the link keeps the old content.
type change struct {
	root string
	// Libraries is site-packages. It and the other paths are relative to the environment.
	Libraries string `json:"libraries"`
	// Kept are the files that have a link, which is named by their place in this list.
	Kept []string `json:"kept"`
	// Before and Latest are the packages at the start, and after the last step that ended.
	Before packages `json:"before"`
	Latest packages `json:"latest"`
}

// packages has the size and time of each package's RECORD, by its path.
type packages map[string]string

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func (c *change) in(elem ...string) string {
	return filepath.Join(append([]string{c.root}, elem...)...)
}

func (c *change) relative(path string) string {
	name, _ := filepath.Rel(c.root, path)
	return name
}

func (c *change) link(i int) string { return c.in(undoDir, strconv.Itoa(i)) }

func (c *change) packages() packages {
	now := packages{}
	for _, record := range pyenv.Records(c.in(c.Libraries)) {
		if info, err := os.Stat(record); err == nil {
			now[c.relative(record)] = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		}
	}
	return now
}

// filesOf returns what a RECORD names inside the environment.
func (c *change) filesOf(record string) (names []string) {
	for _, path := range pyenv.RecordedFiles(c.in(record)) {
		if name := c.relative(path); filepath.IsLocal(name) || isBelow(name, c.Libraries) {
			names = append(names, name)
		}
	}
	return names
}

func isBelow(path, dir string) bool { return strings.HasPrefix(path, dir+string(filepath.Separator)) }

// filesBelow lists the files and links in a folder of root, by their paths from root.
func filesBelow(root, dir string) (names []string) {
	_ = filepath.WalkDir(filepath.Join(root, dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			name, _ := filepath.Rel(root, path)
			names = append(names, name)
		}
		return nil
	})
	return names
}

func newChange(env, libraries string) *change {
	c := &change{root: resolved(env)}
	c.Libraries = c.relative(resolved(libraries))
	return c
}

// begin links the packages' files. Only then is the journal written, which makes the links count.
func (c *change) begin() error {
	c.Before = c.packages()
	c.Kept = filesBelow(c.root, c.Libraries)
	for record := range c.Before {
		for _, name := range c.filesOf(record) {
			if info, err := os.Lstat(c.in(name)); err == nil && !info.IsDir() && !isBelow(name, c.Libraries) {
				c.Kept = append(c.Kept, name)
			}
		}
	}
	if err := errors.Join(c.linkKept(), c.note()); err != nil {
		return errors.Join(invalid("Give this user the right to write there, or name a new folder with --env.",
			"cannot keep the packages of %s safe while they are changed: %v", c.root, err), c.end())
	}
	return nil
}

func (c *change) linkKept() error {
	if err := os.MkdirAll(c.in(undoDir), 0o755); err != nil {
		return err
	}
	for i, name := range c.Kept {
		if os.Link(c.in(name), c.link(i)) == nil {
			continue
		}
		if err := copy.Copy(c.in(name), c.link(i), copy.Options{PreserveTimes: true}); err != nil {
			return err
		}
	}
	return nil
}

// note records the packages as they are now, by which a later run tells our changes from the user's.
func (c *change) note() error {
	c.Latest = c.packages()
	return store.WriteJSON(c.in(undoDir, journalFile), c)
}

// end leaves the environment as it is now.
func (c *change) end() error {
	if err := os.Remove(c.in(undoDir, journalFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(c.in(undoDir))
}

// newFiles returns the files of the packages that have been installed since the start.
func (c *change) newFiles() (names []string) {
	for record, stamp := range c.packages() {
		if c.Before[record] != stamp {
			names = append(names, c.filesOf(record)...)
		}
	}
	return names
}

// leftovers returns what no package lists and is ours all the same: new bytecode, and what a pip that was ended had set aside.
func (c *change) leftovers() []string {
	kept := setOf(c.Kept)
	return slices.DeleteFunc(filesBelow(c.root, c.Libraries), func(name string) bool {
		isSetAside := strings.HasPrefix(name, filepath.Join(c.Libraries, "~"))
		return kept[name] || !isSetAside && !c.isBytecode(name)
	})
}

func (c *change) isBytecode(name string) bool {
	return filepath.Ext(name) == ".pyc" && (filepath.Base(filepath.Dir(name)) == "__pycache__" || exists(c.in(strings.TrimSuffix(name, "c"))))
}

// undo removes the packages that were installed since the start, and puts back those that were there.
func (c *change) undo() error {
	removeFiles(c.root, slices.Concat(c.leftovers(), c.newFiles()), c.Libraries)
	if err := c.restore(func(string) bool { return true }); err != nil {
		return err
	}
	return c.end()
}

// restoreUnreplaced removes nothing. It puts back each package of which no file now belongs to a new one.
func (c *change) restoreUnreplaced() error {
	taken, wanted := setOf(c.newFiles()), map[string]bool{}
	for i, record := range c.Kept {
		if c.Before[record] == "" {
			continue
		}
		var names []string
		for _, path := range pyenv.RecordedFilesFrom(c.link(i), c.in(record)) {
			names = append(names, c.relative(path))
		}
		if !slices.ContainsFunc(names, func(name string) bool { return taken[name] }) {
			maps.Copy(wanted, setOf(names))
		}
	}
	if err := c.restore(func(name string) bool { return wanted[name] }); err != nil {
		return err
	}
	return c.end()
}

// restore never writes over a file, so one that was saved meanwhile stays.
func (c *change) restore(isWanted func(name string) bool) error {
	for i, name := range c.Kept {
		if !isWanted(name) || exists(c.in(name)) || !exists(c.link(i)) {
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
	return nil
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

func setOf(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}
