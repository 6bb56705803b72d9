package install

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/otiai10/copy"

	"github.com/tfwheel/tfwheel/internal/system/pyenv"
	"github.com/tfwheel/tfwheel/internal/system/store"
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
	// Incoming are the files of the new TensorFlow, which has no RECORD on disk until pip has unpacked all of it.
	Incoming []string `json:"incoming"`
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

var libraryFolder = regexp.MustCompile(`^[^/]+\.data/(pure|plat)lib/`)

// expect notes the files that a wheel is about to bring.
func (c *change) expect(wheel string) error {
	members, err := zip.OpenReader(wheel)
	if err != nil {
		return err
	}
	defer members.Close()
	c.Incoming = nil
	for _, member := range members.File {
		c.Incoming = append(c.Incoming, filepath.Join(c.Libraries, libraryFolder.ReplaceAllString(member.Name, "")))
	}
	return nil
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

func setOf(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}
