package product

import (
	"errors"
	"testing"

	"github.com/tfwheel/tfwheel/internal/format/wheel"
)

func TestHeadStartSuitsOnlyTheWheelItGuessed(t *testing.T) {
	built := &wheel.Info{}
	built.Name, built.Requires = "tf_nightly", []string{"keras"}
	for name, c := range map[string]struct {
		early headStart
		want  bool
	}{
		"the same requirements": {headStart{requires: built.Requires, installed: []string{"keras==3.0"}}, true},
		"no guess":              {headStart{}, true},
		"a dropped requirement": {headStart{requires: []string{"keras", "numpy"}}, false},
		"a failed install":      {headStart{requires: built.Requires, err: errors.New("pip install")}, false},
		"a published namesake":  {headStart{requires: built.Requires, installed: []string{"keras==3.0", "tf-nightly==2.19"}}, false},
	} {
		c.early.dir, c.early.cancel, c.early.done = t.TempDir(), func() {}, make(chan struct{})
		close(c.early.done)
		if got := c.early.suits(built); got != c.want {
			t.Errorf("with %s, suits is %v", name, got)
		}
	}
}
