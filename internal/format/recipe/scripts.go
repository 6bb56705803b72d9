package recipe

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// DirVariable gives the checks' commands the recipe's folder.
const DirVariable = "TFWHEEL_RECIPE_DIR"

// pathWord matches the words of a command or a script that may be paths.
var pathWord = regexp.MustCompile(`[\w.+/-]+`)

// CheckFiles returns the files that the checks' commands name, and those beside them that a script among these names or imports.
// Those in the recipe's folder are given from there.
func (r *Recipe) CheckFiles() []string {
	found := map[string]bool{}
	for _, command := range r.Verify.Commands {
		words, _ := shellquote.Split(command.Run)
		for _, word := range slices.Concat(words, pathWord.FindAllString(command.Run, -1)) {
			_, inDir, hasVariable := strings.Cut(word, DirVariable)
			switch {
			case hasVariable:
				r.addCheckFile(found, strings.TrimLeft(inDir, "}/"))
			case filepath.IsAbs(word) && isScript(word):
				r.addCheckFile(found, word)
			case strings.Contains(command.Run, DirVariable):
				// The command may change to the recipe's folder first.
				r.addCheckFile(found, strings.TrimPrefix(word, "/"))
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// Path returns where a file is that the recipe names.
func (r *Recipe) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.Dir, name)
}

func isScript(path string) bool { return slices.Contains([]string{".py", ".sh"}, filepath.Ext(path)) }

func (r *Recipe) addCheckFile(found map[string]bool, name string) {
	name = filepath.Clean(name)
	info, err := os.Stat(r.Path(name))
	if err != nil || found[name] || name == "." || strings.Trim(name, "./") == "" || r.Path(name) == r.File {
		return
	}
	if info.IsDir() {
		_ = filepath.WalkDir(r.Path(name), func(path string, entry fs.DirEntry, err error) error {
			inside, _ := filepath.Rel(r.Path(name), path)
			if err == nil && entry.Type().IsRegular() && filepath.Ext(path) != ".pyc" {
				found[filepath.Join(name, inside)] = true
			}
			return nil
		})
		return
	}
	found[name] = true
	if !isScript(name) {
		return
	}
	text, _ := os.ReadFile(r.Path(name))
	for _, word := range pathWord.FindAllString(string(text), -1) {
		word = strings.TrimPrefix(strings.TrimPrefix(word, DirVariable), "/")
		module := strings.ReplaceAll(word, ".", "/")
		for _, beside := range []string{word, module + ".py", module + "/__init__.py"} {
			path := filepath.Join(filepath.Dir(name), beside)
			// A plain word may be a folder's name by chance, as tensorflow is in a checkout.
			if info, err := os.Stat(r.Path(path)); err == nil && info.Mode().IsRegular() && filepath.IsLocal(beside) {
				r.addCheckFile(found, path)
			}
		}
	}
}
