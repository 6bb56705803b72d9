//go:build unix

package patches_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfwheel/tfwheel/patches"
)

func TestRepairRunfiles(t *testing.T) {
	const script = "cp -R pack.runfiles/{tensorflow,external} $STAGE"
	for name, c := range map[string]struct {
		workspace, script string
		files             []string
		made, readable    []string
	}{
		"unnamed": {
			"", script, []string{"__main__/tensorflow/a.py", "", "__main__/external/six/six.py", ""},
			[]string{"tensorflow", "external"}, []string{"tensorflow/a.py", "external/six/six.py"},
		},
		"repositories beside the workspace": {
			"org", script, []string{"org/tensorflow/a.py", "", "six/six.py", "", "MANIFEST", ""},
			[]string{"tensorflow", "external"}, []string{"tensorflow/a.py", "external/six/six.py"},
		},
		"an old Bazel":            {"", script, []string{"tensorflow/a.py", ""}, nil, []string{"tensorflow/a.py"}},
		"a script that knows":     {"org", "cp pack.runfiles/org/tensorflow", []string{"org/tensorflow/a.py", ""}, nil, nil},
		"named like what is used": {"tensorflow", "cp pack.runfiles/{tensorflow,x}", []string{"tensorflow/tensorflow/a.py", ""}, nil, []string{"tensorflow/tensorflow/a.py"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := os.CopyFS("runfiles", treeOf(c.files...)); err != nil {
				t.Fatal(err)
			}
			for range 2 {
				if made, err := patches.RepairRunfiles("runfiles", c.workspace, []byte(c.script)); err != nil || !slices.Equal(made, c.made) {
					t.Fatalf("made %q, %v; want %q", made, err, c.made)
				}
			}
			for _, path := range c.readable {
				if _, err := os.ReadFile(filepath.Join("runfiles", path)); err != nil {
					t.Error(err)
				}
			}
			if _, err := os.Stat("runfiles/external/tensorflow"); err == nil {
				t.Error("the second run took the first one's folder for a repository")
			}
		})
	}
}
