// Package bazelrc reads a tree's rc files, and writes flags in the form that a Bazel version knows.
//
// [Read] gives the [File] that says which configs a tree has. [Spell] fits flags to a version,
// and [Lines] turns them into the text of an rc file.
package bazelrc

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// File is the build options of some rc files, by config. The options outside any config are under "".
type File map[string][]string

// Read reads the rc files at paths and those that they import from the tree. An absent file adds nothing.
func Read(tree fs.FS, paths ...string) File {
	file := File{}
	for i := 0; i < len(paths); i++ {
		content, _ := fs.ReadFile(tree, paths[i])
		joined := strings.NewReplacer("\\\r\n", "", "\\\n", "").Replace(string(content))
		for line := range strings.Lines(joined) {
			line, _, _ = strings.Cut(" "+strings.TrimSpace(line), " #")
			words, _ := shellquote.Split(line)
			if len(words) < 2 {
				continue
			}
			switch command, config, _ := strings.Cut(words[0], ":"); command {
			case "import", "try-import":
				if path, inTree := strings.CutPrefix(words[1], "%workspace%/"); inTree && !slices.Contains(paths, path) {
					paths = append(slices.Clip(paths), path)
				}
			case "build", "common":
				file[config] = append(file[config], words[1:]...)
			}
		}
	}
	return file
}

// Has reports whether the files define a config.
func (f File) Has(config string) bool { return len(f[config]) > 0 }

// Expand returns the options of the configs, with those of the configs that they name in place.
func (f File) Expand(configs ...string) []string {
	var options []string
	seen := map[string]bool{}
	var expand func(string)
	expand = func(config string) {
		if seen[config] {
			return
		}
		seen[config] = true
		for _, option := range f[config] {
			if inner, isConfig := strings.CutPrefix(option, "--config="); isConfig {
				expand(inner)
			} else {
				options = append(options, option)
			}
		}
	}
	for _, config := range configs {
		expand(config)
	}
	return options
}

// Value returns the last value that the configs give to name, as in --repo_env=NAME=value or --cxxopt=-std=value.
func (f File) Value(name string, configs ...string) string {
	value := ""
	for _, option := range f.Expand(configs...) {
		if _, after, found := strings.Cut("="+option, "="+name+"="); found {
			value = after
		}
	}
	return value
}
