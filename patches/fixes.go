package patches

import (
	_ "embed"
	"io/fs"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/tfwheel/tfwheel/internal/version"
)

// Fix is a known mend that some trees need under some toolchains.
type Fix struct {
	// ID is the finding that the fix prevents.
	ID, Why    string
	CxxFlags   []string `toml:"cxx_flags"`
	BazelFlags []string `toml:"bazel_flags"`
	// Edits are its changes to the source.
	Edits []Edit `toml:"-"`
}

type fixRule struct {
	Fix
	When       map[string]string
	If, Unless struct{ Path, Has string }
	Replace    []struct{ Path, Old, New string }
}

//go:embed fixes.toml
var fixesTOML []byte

var fixRules = sync.OnceValue(func() []fixRule {
	var table struct{ Fix []fixRule }
	if err := toml.Unmarshal(fixesTOML, &table); err != nil {
		panic(err)
	}
	return table.Fix
})

// Fixes returns the known fixes that a tree needs, given the versions of what builds it, by the
// names "bazel", "clang", "gcc", "glibc", "lld" and "nvcc". A tool that is not in use is left out.
func Fixes(tree fs.FS, versions map[string]string) []Fix {
	var needed []Fix
	overlay := NewOverlay(tree)
	for _, rule := range fixRules() {
		if !rule.holds(tree, versions) {
			continue
		}
		for _, change := range rule.Replace {
			before, _ := fs.ReadFile(overlay, change.Path)
			after, _ := withUnixLines(before, func(text string) (string, error) {
				return strings.ReplaceAll(text, change.Old, change.New), nil
			})
			if string(after) != string(before) {
				edit := Edit{Path: change.Path, Reason: rule.Why, Before: before, After: after}
				overlay.Apply(edit)
				rule.Edits = append(rule.Edits, edit)
			}
		}
		if len(rule.Replace) == 0 || len(rule.Edits) > 0 {
			needed = append(needed, rule.Fix)
		}
	}
	return needed
}

func (r fixRule) holds(tree fs.FS, versions map[string]string) bool {
	for tool, span := range r.When {
		oldest, newest, _ := strings.Cut(span, "..")
		if v := versions[tool]; v == "" || !version.AtLeast(v, oldest) || !version.AtMost(v, newest) {
			return false
		}
	}
	return (r.If.Path == "" || anyHas(tree, r.If.Path, r.If.Has)) && (r.Unless.Path == "" || !anyHas(tree, r.Unless.Path, r.Unless.Has))
}

func anyHas(tree fs.FS, pattern, text string) bool {
	paths, _ := fs.Glob(tree, pattern)
	for _, path := range paths {
		if content, _ := fs.ReadFile(tree, path); strings.Contains(string(content), text) {
			return true
		}
	}
	return false
}
