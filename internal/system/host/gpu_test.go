package host

import "testing"

func TestHiddenGPUsDoNotCount(t *testing.T) {
	all := []GPU{{Name: "a"}, {Name: "b"}}
	for chosen, want := range map[string]string{"": "", "-1": "", "1": "b", "1, 0": "ba", "0,7,1": "a", "GPU-8932f937": "ab"} {
		got := ""
		for _, gpu := range visible(all, chosen) {
			got += gpu.Name
		}
		if got != want {
			t.Errorf("CUDA_VISIBLE_DEVICES=%q shows %q, want %q", chosen, got, want)
		}
	}
}
