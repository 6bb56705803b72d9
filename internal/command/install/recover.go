package install

import (
	"maps"
	"os"

	"github.com/tfwheel/tfwheel/internal/system/store"
)

// Recover fixes what an install that was killed had done at a path, and says what it did.
// The user may have worked there since, so it undoes that install only if the packages are still as it left them.
func Recover(path string) (said string, err error) {
	c := &change{root: resolved(path)}
	if said, err := recoverCopy(c.root); said != "" || err != nil {
		return said, err
	}
	if !exists(c.root, undoDir) || isHalfMade(c.root) {
		return "", nil
	}
	if store.ReadJSON(c.in(undoDir, journalFile), c) != nil {
		return "", c.end()
	}
	if !exists(c.in(c.Libraries)) {
		// The environment has been cleared away around the journal.
		return "", c.end()
	}
	if maps.Equal(c.packages(), c.Latest) {
		return "an install into " + path + " was cut short, and has been undone", c.undo()
	}
	return "an install into " + path + " was cut short; what it had removed is back, and what has been installed since stays", c.restoreUnreplaced()
}

// recoverCopy serves the first release, which worked on a copy and set the original beside it. An empty file stood for none.
func recoverCopy(path string) (said string, err error) {
	original := path + ".tfwheel-original"
	info, err := os.Lstat(original)
	switch {
	case err != nil:
		return "", nil
	case info.Mode().IsRegular() && info.Size() == 0:
		return "", os.Remove(original)
	case info.IsDir() && !exists(path):
		return "an install into " + path + " was cut short, and has been undone", os.Rename(original, path)
	}
	return "", nil
}
