package workspace_test

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"github.com/tfwheel/tfwheel/workspace"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, so -rapid.seed still tries other cases.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// savedAs gives the ways in which an editor may have saved a file.
var savedAs = map[string]func(string) string{
	"LF":              func(text string) string { return text },
	"CRLF":            func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"BOM":             func(text string) string { return "\ufeff" + text },
	"no last newline": strings.TrimSpace,
}

func tinyTree(t rapid.TB, form string) fstest.MapFS {
	archive, err := txtar.ParseFile("testdata/tree.txtar")
	if err != nil {
		t.Fatal(err)
	}
	tree := fstest.MapFS{}
	for _, file := range archive.Files {
		tree[file.Name] = &fstest.MapFile{Data: []byte(savedAs[form](string(file.Data)))}
	}
	return tree
}

func read(t rapid.TB, tree fs.FS) *workspace.Workspace {
	w, err := workspace.Read(tree)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func only(text string) fs.FS { return fstest.MapFS{"WORKSPACE": {Data: []byte(text)}} }

func TestReadListsEveryDownload(t *testing.T) {
	want := []string{
		"WORKSPACE:7 ssl_git 436432d https://git.example/ssl.git",
		"WORKSPACE:14 widgets v1.0 https://code.example/widgets.git",
		"tiny/deps.bzl:8 closure aaaa https://code.example/closure/3.1.zip",
		"tiny/deps.bzl:13 png bbbb https://code.example/png-1.tar.gz",
		"tiny/compiler.bzl:5 compiler-raw cccc https://code.example/compiler/c0ffee.tar.gz",
		"tiny/deps.bzl:23 unit dddd https://jars.example/unit.jar",
		"tiny/deps.bzl:24 licence eeee https://docs.example/licence.txt",
		"third_party/inner/deps.bzl:3 hash  https://code.example/hash.zip",
	}
	for form := range savedAs {
		t.Run(form, func(t *testing.T) {
			w := read(t, tinyTree(t, form))
			var got []string
			for _, d := range w.Dependencies {
				got = append(got, fmt.Sprintf("%s:%d %s %s %s", d.File, d.Line, d.Name, d.SHA256+d.Commit, d.URLs[len(d.URLs)-1]))
			}
			if w.Name != "org_tiny" || !slices.Equal(got, want) {
				t.Errorf("%q declares\n%s", w.Name, strings.Join(got, "\n"))
			}
			if len(w.Unresolved) != 1 || w.Unresolved[0].Name != "@closure//:defs.bzl" || w.Unresolved[0].Line != 24 {
				t.Errorf("unresolved: %+v", w.Unresolved)
			}
		})
	}
}

func TestWhatCannotBeFollowedIsListed(t *testing.T) {
	const last = "\nhttp_archive(name = 'last', url = 'https://code.example/last.zip')"
	for name, c := range map[string]struct {
		text, reason string
		found        int
	}{
		"foreign value":  {"load('@x//:v.bzl', 'V')\nhttp_archive(name = 'a', url = 'https://h/{}'.format(V))" + last, "computed from another", 1},
		"foreign sum":    {"load('@x//:v.bzl', 'V')\nhttp_archive(name = 'a', urls = ['https://h/' + V])" + last, "computed from another", 1},
		"failed call":    {"fail('too old')" + last, "too old", 1},
		"absent file":    {"load('//gone:x.bzl', 'x')" + last, "gone/x.bzl", 1},
		"rule's own":     {"r = repository_rule(lambda c: c.download('u'))\nr(name = 'a')" + last, "chooses what to download", 1},
		"syntax error":   {"http_archive(" + last, "could not be evaluated", 0},
		"endless script": {"[0 for a in range(99999) for b in range(99999) if b < 0]", "too many steps", 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := read(t, only(c.text))
			if len(w.Dependencies) != c.found || !strings.Contains(fmt.Sprint(w.Unresolved), c.reason) {
				t.Errorf("got %+v and %+v", w.Dependencies, w.Unresolved)
			}
		})
	}
}

func TestATreeWithNoWorkspaceIsAnError(t *testing.T) {
	if _, err := workspace.Read(fstest.MapFS{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
