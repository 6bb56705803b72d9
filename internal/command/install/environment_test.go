package install

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestOnlyAnEnvironmentIsChanged(t *testing.T) {
	for name, files := range map[string][]string{
		"a project": {"train.py"}, "conda's base": {"conda-meta/history", "condabin/conda", "envs/x"}, "one whose Python is gone": {"pyvenv.cfg"},
	} {
		dir := t.TempDir()
		for _, file := range files {
			must(t, store.WriteFile(filepath.Join(dir, file), nil, 0o644))
		}
		if _, err := Look(t.Context(), dir); !finding.From(err).Has(finding.EnvironmentInvalid) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestPackagesAsPeopleListThem(t *testing.T) {
	got := SplitPackages([]string{"scipy, matplotlib", "keras>=2,<3,tflearn", "a[b,c]"})
	if want := []string{"scipy", "matplotlib", "keras>=2,<3", "tflearn", "a[b,c]"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAWheelsOwnBoundsAreHeld(t *testing.T) {
	got := statedBounds([]string{"numpy (<1.19.0,>=1.16.0)", `protobuf <6 ; python_version >= "3"`, "numpy", `numpy<1 ; extra == "old"`, "six>=1"})
	if want := []string{"numpy<1.19.0,>=1.16.0", `protobuf<6; python_version >= "3"`}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
