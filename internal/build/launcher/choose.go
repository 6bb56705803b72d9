package launcher

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/store"
)

const (
	// leastIncluders is how many files must name a header for it to count as widely used.
	leastIncluders = 20
	// leastBytes is the text below which precompiling costs more than it saves.
	leastBytes = 200 << 10
	// preambleBytes is how far into a file its includes are looked for.
	preambleBytes = 16 << 10
)

// chooseHeaders returns the largest of the widely used headers that a source includes, and a second one if that adds half as much again.
// The choice never depends on what has been precompiled so far, so that two builds give the same objects.
func (g graph) chooseHeaders(widelyUsed map[string]bool) []*entry {
	var candidates []*entry
	for directive, target := range g.targets {
		// Files with other endings are pieces, such as MLIR's .inc, that make sense only where they stand.
		isHeader := slices.Contains([]string{".h", ".hpp", ""}, path.Ext(directive.name))
		if isHeader && widelyUsed[directive.name] {
			candidates = append(candidates, target)
		}
	}
	slices.SortFunc(candidates, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(slices.Index(g.entries, a), slices.Index(g.entries, b)))
	})
	candidates = slices.Compact(candidates)
	first, alone := g.largestWith(candidates, nil)
	if alone < leastBytes {
		return nil
	}
	second, together := g.largestWith(candidates, first)
	if together < alone+max(alone/2, leastBytes) {
		return []*entry{first}
	}
	return []*entry{first, second}
}

func (g graph) largestWith(candidates []*entry, chosen *entry) (largest *entry, size int) {
	// A header that another candidate includes cannot be the largest.
	covered := g.closureOf(chosen).entries
	for _, candidate := range candidates {
		if covered[candidate] {
			continue
		}
		c := g.closureOf(chosen, candidate)
		for e := range c.entries {
			covered[e] = true
		}
		if c.bytes > size {
			largest, size = candidate, c.bytes
		}
	}
	return largest, size
}

var (
	externalRepository = regexp.MustCompile(`^(?:bazel-out/[^/]+/[^/]+/)?(external/[^/]+)/`)
	includeInSource    = regexp.MustCompile(`^\s*[<"]([^>"\n]+)[>"]`)
	testName           = regexp.MustCompile(`^(tests?|unittests|testdata|examples)$|_test\.`)
)

// widelyUsedHeaders returns the names that many files of a source's repository include. It counts them once in a run of Bazel.
func (f Folder) widelyUsedHeaders(source string) (map[string]bool, error) {
	repository := "."
	if match := externalRepository.FindStringSubmatch(source); match != nil {
		repository = match[1]
	}
	file := filepath.Join(f.ofThisRun(), "widely-used-"+store.Key(repository))
	unlock, err := store.Lock(context.Background(), file, nil)
	if err != nil {
		return nil, err
	}
	defer unlock()
	names := map[string]bool{}
	if store.ReadJSON(file, &names) == nil {
		return names, nil
	}
	counts := map[string]int{}
	countIncludes(repository, counts, nil)
	for name, count := range counts {
		if count >= leastIncluders {
			names[name] = true
		}
	}
	return names, store.WriteJSON(file, names)
}

// countIncludes follows links, of which Bazel's folders consist. The folders above dir are given to notice a loop.
func countIncludes(dir string, counts map[string]int, above []os.FileInfo) {
	self, err := os.Stat(dir)
	if err != nil || !self.IsDir() || slices.ContainsFunc(above, func(other os.FileInfo) bool { return os.SameFile(self, other) }) {
		return
	}
	children, _ := os.ReadDir(dir)
	for _, child := range children {
		name := child.Name()
		isBazels := dir == "." && (name == "external" || strings.HasPrefix(name, "bazel-"))
		switch {
		case isBazels || testName.MatchString(name):
		case slices.Contains([]string{".cc", ".cpp", ".cxx", ".h", ".hpp"}, path.Ext(name)):
			for _, included := range includesOf(filepath.Join(dir, name)) {
				counts[included]++
			}
		case !child.Type().IsRegular():
			countIncludes(filepath.Join(dir, name), counts, append(above, self))
		}
	}
}

func includesOf(source string) (names []string) {
	file, err := os.Open(source)
	if err != nil {
		return nil
	}
	defer file.Close()
	var preamble [preambleBytes]byte
	length, _ := io.ReadFull(file, preamble[:])
	for _, rest := range bytes.Split(preamble[:length], []byte("#include"))[1:] {
		if match := includeInSource.FindSubmatch(rest[:min(len(rest), 256)]); match != nil {
			names = append(names, string(match[1]))
		}
	}
	return names
}
