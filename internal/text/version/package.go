package version

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var releaseSuffix = regexp.MustCompile(`^(?:[._-]?(a|b|rc)(\d*))?(?:[._-]?(post)(\d*))?(?:[._-]?(dev)(\d*))?`)

// ComparePackages orders the versions of Python packages as pip does: 2.0.dev1, 2.0rc0, 2.0, 2.0.post1. The part after a + does not count.
func ComparePackages(a, b string) int {
	return cmp.Or(Compare(a, b), slices.Compare(suffixOrder(a), suffixOrder(b)))
}

func suffixOrder(v string) []int {
	match := releaseSuffix.FindStringSubmatch(strings.ToLower(strings.TrimPrefix(v, leading.FindString(v))))
	pre, post, dev := match[1], match[3], match[5]
	number := func(text string) int {
		n, _ := strconv.Atoi(text)
		return n
	}
	stage := slices.Index([]string{"a", "b", "rc", ""}, pre)
	if pre == "" && post == "" && dev != "" {
		stage = -1
	}
	// A post-release comes after its release, and a development release before.
	return []int{stage, number(match[2]), len(post), number(match[4]), -len(dev), number(match[6])}
}
