package pyenv

import (
	"slices"
	"testing"
)

func TestLimits(t *testing.T) {
	for name, c := range map[string]struct{ requires, want []string }{
		"0.8":           {[]string{"numpy (>=1.8.2)", "protobuf (==3.0.0b2)"}, []string{"numpy<1.24"}},
		"1.15":          {[]string{"numpy (<2.0,>=1.16.0)", "protobuf (>=3.6.1)"}, []string{"numpy<1.24", "protobuf<3.21"}},
		"2.14":          {[]string{"numpy >=1.23.5", "protobuf !=4.21.0,<5.0.0dev,>=3.20.3"}, []string{"numpy<2"}},
		"2.19":          {[]string{"numpy<2.2.0,>=1.26.0", "protobuf<6.0.0dev,>=3.20.3"}, nil},
		"no TensorFlow": {[]string{"numpy>=1.16"}, nil},
	} {
		if got := Limits(c.requires); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
