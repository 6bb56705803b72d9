package workspace_test

import (
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfwheel/tfwheel/patches"
	"github.com/tfwheel/tfwheel/workspace"
)

type (
	overrides = []workspace.Override
	mirrors   = []workspace.Mirror
)

func rewritten(t rapid.TB, tree fs.FS, o overrides, m mirrors) *patches.Overlay {
	edits, err := read(t, tree).Rewrite(o, m)
	if err != nil {
		t.Fatal(err)
	}
	overlay := patches.NewOverlay(tree)
	overlay.Apply(edits...)
	return overlay
}

// changedLines returns the lines that the edits add, without their indentation.
func changedLines(overlay *patches.Overlay) (lines []string) {
	for _, edit := range overlay.Edits() {
		for line := range strings.Lines(edit.Diff()) {
			if strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "+++") {
				lines = append(lines, strings.TrimSpace(line[1:]))
			}
		}
	}
	return lines
}

func TestRewriteChangesOnlyTheLinesConcerned(t *testing.T) {
	for name, c := range map[string]struct {
		overrides overrides
		mirrors   mirrors
		want      []string
	}{
		"git moved": {
			overrides{{Name: "ssl_git", URL: "https://code.example/ssl.git", Commit: "1eca1d3"}}, nil,
			[]string{`commit = "1eca1d3",`, `remote = "https://code.example/ssl.git",`},
		},
		"a commit for a tag": {
			overrides{{Name: "widgets", Commit: "abc"}}, nil,
			[]string{`git_repository(name = "widgets", remote = "https://code.example/widgets.git", commit = "abc")`},
		},
		"a folder keeps the build file": {
			overrides{{Name: "ssl_git", Path: `/my "ssl"`}}, nil,
			[]string{`new_local_repository(name = 'ssl_git', path = "/my \"ssl\"", build_file = 'ssl.BUILD')`},
		},
		"named by a macro's argument": {
			overrides{{Name: "compiler-raw", URL: "http://m/c.tar", SHA256: "ffff"}}, nil,
			[]string{`sha256 = "ffff",`, `urls = ["http://m/c.tar#mirror.tensorflow.org,storage.googleapis.com", "http://m/c.tar"],`},
		},
		"a new attribute": {overrides{{Name: "closure", StripPrefix: new("top")}}, nil, []string{`strip_prefix = "top",`}},
		"a jar": {
			overrides{{Name: "unit", SHA256: "ffff"}}, nil,
			[]string{`java_import_external(name = "unit", jar_sha256 = "ffff", jar_urls = ["https://jars.example/unit.jar"])`},
		},
		"keyed by digest": {
			nil, mirrors{{Name: "licence", URL: "http://m/l"}},
			[]string{`filegroup_external(name = "licence", sha256_urls = {"eeee": ["http://m/l"]})`},
		},
		"an override through a mirror": {
			overrides{{Name: "ssl_git", URL: "https://new.example/ssl.git"}}, mirrors{{Prefix: "https://new.example/", URL: "http://m"}},
			[]string{`remote = "http://m/ssl.git",`},
		},
		"a percent sign in a template": {
			nil, mirrors{{Prefix: "https://code.example/closure/", URL: "http://m/a%20b/"}},
			[]string{`url = "http://m/a%%20b/%s.zip" % "3.1",`},
		},
		"Google's mirror": {
			nil, mirrors{{Prefix: "https://mirror.bazel.build/", URL: "http://m/"}},
			[]string{`"http://m/code.example/png-1.tar.gz#mirror.bazel.build",`},
		},
		"an unused prefix": {nil, mirrors{{Prefix: "https://other.example/", URL: "http://m/"}}, nil},
	} {
		for form := range savedAs {
			t.Run(name+"/"+form, func(t *testing.T) {
				if got := changedLines(rewritten(t, tinyTree(t, form), c.overrides, c.mirrors)); !slices.Equal(got, c.want) {
					t.Errorf("got\n%s", strings.Join(got, "\n"))
				}
			})
		}
	}
}

func TestRewriteRefuses(t *testing.T) {
	looped := only("[http_archive(name = n, url = 'https://h/' + n) for n in ['a', 'b']]")
	for want, c := range map[string]struct {
		tree     fs.FS
		override workspace.Override
	}{
		"near names: ssl_git":                      {tinyTree(t, "LF"), workspace.Override{Name: "ssl", Commit: "a"}},
		"WORKSPACE:7: cannot rewrite ssl_git":      {tinyTree(t, "LF"), workspace.Override{Name: "ssl_git", SHA256: "a"}},
		"takes an address and a digest":            {tinyTree(t, "LF"), workspace.Override{Name: "png", Commit: "a"}},
		"one call declares it together with other": {looped, workspace.Override{Name: "a", SHA256: "a"}},
	} {
		edits, err := read(t, c.tree).Rewrite(overrides{c.override}, nil)
		if err == nil || edits != nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRewriteIsIdempotentAndTouchesNothingElse(t *testing.T) {
	place := rapid.StringMatching(`https?://m\.example/[a "'\\中]{0,4}/`)
	rapid.Check(t, func(t *rapid.T) {
		tree := tinyTree(t, rapid.SampledFrom(slices.Sorted(maps.Keys(savedAs))).Draw(t, "form"))
		before := read(t, tree)
		chosen := rapid.SampledFrom(before.Dependencies).Draw(t, "overridden")
		o := overrides{{Name: chosen.Name, URL: "http://other.example/x", SHA256: "ffff"}}
		if chosen.Git {
			o[0].SHA256, o[0].Commit = "", "ffff"
		}
		prefix := rapid.SampledFrom([]string{"https://", "https://code.example/", "https://storage.googleapis.com/"}).Draw(t, "prefix")
		m := mirrors{{Prefix: prefix, URL: place.Draw(t, "mirror")}}

		overlay := rewritten(t, tree, o, m)
		if again := changedLines(rewritten(t, overlay, o, m)); again != nil {
			t.Fatalf("a second run changes %q", again)
		}
		after := read(t, overlay)
		if len(after.Dependencies) != len(before.Dependencies) || len(after.Unresolved) != len(before.Unresolved) {
			t.Fatalf("the workspace no longer evaluates: %+v", after.Unresolved)
		}
		for i, d := range after.Dependencies {
			old := before.Dependencies[i]
			wantPin, wantURLs := old.SHA256+old.Commit, slices.Clone(old.URLs)
			for j, address := range old.URLs {
				rest, under := strings.CutPrefix(address, prefix)
				if d.Name == chosen.Name {
					wantPin, wantURLs[j] = "ffff", o[0].URL
				} else if under {
					wantURLs[j] = m[0].URL + rest
				}
			}
			d.URLs[0], _, _ = strings.Cut(d.URLs[0], "#")
			if d.Name != old.Name || d.StripPrefix != old.StripPrefix || d.SHA256+d.Commit != wantPin || !reflect.DeepEqual(d.URLs, wantURLs) {
				t.Fatalf("%+v became %+v", old, d)
			}
		}
	})
}
