package host

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// firstMinors has, for GCC 7 and each one after it, the N of its first libstdc++.so.6.0.N. They are from the ABI page of
// libstdc++'s manual. GCC 9.3 and GCC 10 share 28, and code from 10's headers runs on both.
var firstMinors = []int{23, 25, 26, 28, 29, 30, 31, 33, 34, 35}

// findLibstdcxx returns the GCC release of the library that the loader finds, or "".
func findLibstdcxx() string {
	for _, dir := range append(filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), "/usr/lib/"+Multiarch(), "/usr/lib64", "/usr/lib") {
		if library, err := filepath.EvalSymlinks(filepath.Join(dir, "libstdc++.so.6")); err == nil {
			return releaseOfLibstdcxx(library)
		}
	}
	return ""
}

func releaseOfLibstdcxx(library string) (release string) {
	minor, _ := strconv.Atoi(strings.TrimPrefix(filepath.Base(library), "libstdc++.so.6.0."))
	for i, first := range firstMinors {
		if minor >= first {
			release = strconv.Itoa(7 + i)
		}
	}
	return release
}
