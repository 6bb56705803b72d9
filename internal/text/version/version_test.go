package version_test

import (
	"testing"

	"github.com/tfwheel/tfwheel/internal/text/version"
)

func TestOrder(t *testing.T) {
	for _, c := range []struct {
		v, other   string
		order      int
		atMost, in bool
	}{
		{"3.10", "3.9", 1, false, false},
		{"3.10", "3.1", 1, false, false},
		{"12.4.1", "12.4", 1, true, true},
		{"12", "12.0.0", 0, true, true},
		{"0.2.2b", "0.2.3", -1, true, false},
		{"v1.0.0-rc0", "1.0", 0, true, true},
		{"6.5.0- (@non-git)", "", 1, true, true},
	} {
		order, atMost, in := version.Compare(c.v, c.other), version.AtMost(c.v, c.other), version.In(c.v, c.other)
		if order != c.order || atMost != c.atMost || in != c.in || version.AtLeast(c.v, c.other) != (c.order >= 0) {
			t.Errorf("%q against %q: order %d, at most %t, in %t", c.v, c.other, order, atMost, in)
		}
	}
}

func TestPieces(t *testing.T) {
	for _, c := range [][2]string{
		{version.Cut("12.4.131", 2), "12.4"},
		{version.Cut("9", 3), "9"},
		{version.Cut("none", 1), ""},
		{version.Find("x86_64-gcc (Debian 12.2.0-14)"), "12.2.0"},
		{version.Find("[N/A]"), ""},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestPackagesAreOrderedAsPipOrdersThem(t *testing.T) {
	ordered := []string{"2.19.1", "2.20.0.dev9", "2.20.0.dev10", "2.20.0a1", "2.20.0rc0.dev1", "2.20.0rc0", "2.20.0rc1", "2.20.0+cpu", "2.20.0.post1", "2.20.1"}
	for i, later := range ordered[1:] {
		if version.ComparePackages(ordered[i], later) >= 0 || version.ComparePackages(later, ordered[i]) <= 0 {
			t.Errorf("%s is not before %s", ordered[i], later)
		}
	}
}
