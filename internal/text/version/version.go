// Package version compares the dotted numbers that Bazel, CUDA, compilers and Python go by.
package version

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

var (
	leading = regexp.MustCompile(`^v?(\d+(?:\.\d+)*)`)
	inText  = regexp.MustCompile(`\d+(?:\.\d+)+`)
)

// numbers drops any suffix, so 0.2.2b and 1.0.0-rc0 count as their releases.
func numbers(v string) []int {
	match := leading.FindStringSubmatch(v)
	if match == nil {
		return nil
	}
	var parts []int
	for part := range strings.SplitSeq(match[1], ".") {
		n, _ := strconv.Atoi(part)
		parts = append(parts, n)
	}
	return parts
}

// Part returns the i-th number of v, or 0 where v has none.
func Part(v string, i int) int {
	if parts := numbers(v); i < len(parts) {
		return parts[i]
	}
	return 0
}

// Compare orders two versions. An absent number counts as 0.
func Compare(a, b string) int {
	return compare(a, b, max(len(numbers(a)), len(numbers(b))))
}

func compare(a, b string, parts int) int {
	for i := range parts {
		if order := cmp.Compare(Part(a, i), Part(b, i)); order != 0 {
			return order
		}
	}
	return 0
}

// AtLeast reports whether v is oldest or newer.
func AtLeast(v, oldest string) bool { return Compare(v, oldest) >= 0 }

// AtMost reports whether v is in the series newest, or older: 12.4.1 is at most 12.4.
// An empty newest sets no limit.
func AtMost(v, newest string) bool { return compare(v, newest, len(numbers(newest))) <= 0 }

// In reports whether v belongs to a series: 12.4.1 is in 12.4, in 12 and in "".
func In(v, series string) bool { return compare(v, series, len(numbers(series))) == 0 }

// Cut returns the first n numbers of v.
func Cut(v string, n int) string {
	parts := numbers(v)
	kept := make([]string, min(n, len(parts)))
	for i := range kept {
		kept[i] = strconv.Itoa(parts[i])
	}
	return strings.Join(kept, ".")
}

// Find returns the first dotted number in text, or "".
func Find(text string) string { return inText.FindString(text) }
