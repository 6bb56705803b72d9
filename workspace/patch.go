package workspace

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"
)

// Patch is a patch that the tree applies to a dependency.
type Patch struct {
	Label string `json:"label"`
	// Path is the file in the tree. It is empty if another repository has it.
	Path string `json:"path"`
}

// Patching is how a repository rule takes patches.
type Patching struct {
	// Attribute names them. It is empty for a rule that takes none.
	Attribute string
	// Single says that the attribute holds one patch, and not a list.
	Single bool
	// Strip is the number of folders that are taken off a patch's paths, as by patch -p.
	Strip int
}

// Repatch changes which patches one repository gets.
type Repatch struct {
	Name string
	// Drop are labels of the tree's patches to leave out.
	Drop []string
	// Add is the label of a patch to apply after the others. Under [Patching.Single] it takes their place.
	Add string
}

func patchingOf(rule *standIn, a attributes) Patching {
	if kind, has := rule.attributeTypes["patch_file"]; has {
		return Patching{Attribute: "patch_file", Single: !strings.HasSuffix(kind, "_list"), Strip: 1}
	}
	if !rule.fromBazelTools || !slices.Contains([]string{"http_archive", "git_repository", "new_git_repository"}, rule.name) {
		return Patching{}
	}
	patching := Patching{Attribute: "patches"}
	arguments, _ := textList(a["patch_args"])
	for _, argument := range arguments {
		if level, err := strconv.Atoi(strings.TrimPrefix(argument, "-p")); err == nil {
			patching.Strip = level
		}
	}
	if level, isSet := a["patch_strip"].(starlark.Int); isSet {
		patching.Strip, _ = starlark.AsInt32(level)
	}
	return patching
}

func (e *evaluator) patchesOf(a attributes, from string) (found []Patch) {
	for _, attribute := range []string{"patch_file", "patches"} {
		labels, _ := textList(a[attribute])
		for _, label := range labels {
			found = append(found, Patch{Label: label, Path: e.pathOf(label, from)})
		}
	}
	return found
}

// repatch keeps the tree's own expression for a list, since its labels may be relative to the file that has it.
func (d declaration) repatch(change Repatch) error {
	if d.Patching.Attribute == "" || len(d.call.AttrKeys()) == 0 {
		return errors.New("its rule takes no patches")
	}
	reason := "the patches of " + d.Name
	if d.Patching.Single {
		value := "None"
		if change.Add != "" {
			value = strconv.Quote(change.Add)
		}
		d.source.set(d.call, d.Patching.Attribute, value, reason)
		return nil
	}
	var terms []string
	if existing := d.call.Attr(d.Patching.Attribute); existing != nil {
		terms = append(terms, without(d.source.text(existing), change.Drop))
	}
	if change.Add != "" {
		terms = append(terms, quoteList(change.Add))
	}
	if len(terms) == 0 {
		return errors.New("its patches are named outside its call")
	}
	d.source.set(d.call, d.Patching.Attribute, strings.Join(terms, " + "), reason)
	return nil
}

// without returns the Starlark for a list less some labels. Bazel's versions spell a label's repository differently, so that is left out.
func without(list string, labels []string) string {
	if len(labels) == 0 {
		return list
	}
	var targets []string
	for _, label := range labels {
		parts := strings.Split(label, "//")
		targets = append(targets, parts[len(parts)-1])
	}
	return fmt.Sprintf(`[patch for patch in %s if str(patch).split("//")[-1] not in %s]`, list, quoteList(targets...))
}
