package host

import "testing"

func TestALibstdcxxIsKnownByItsFileName(t *testing.T) {
	for minor, want := range map[string]string{"19": "", "25": "8", "29": "11", "30": "12", "32": "13", "33": "14"} {
		if got := releaseOfLibstdcxx("/usr/lib64/libstdc++.so.6.0." + minor); got != want {
			t.Errorf("6.0.%s is of GCC %q, want %q", minor, got, want)
		}
	}
}
