// Package spell offers the names that a mistyped one may have meant.
package spell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Near returns up to three of names that resemble typed, the closest first.
func Near(typed string, names []string) []string {
	typed = strings.ToLower(typed)
	distance := func(name string) int { return levenshtein.ComputeDistance(typed, strings.ToLower(name)) }
	near := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		partOf := len(typed) > 2 && strings.Contains(strings.ToLower(name), typed)
		return !partOf && distance(name) > max(2, len(typed)/3)
	})
	slices.SortFunc(near, func(a, b string) int {
		return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(a, b))
	})
	near = slices.Compact(near)
	return near[:min(3, len(near))]
}

// Hint asks whether one of the near names was meant, or else returns otherwise.
func Hint(typed string, names []string, otherwise string) string {
	if near := Near(typed, names); len(near) > 0 {
		return "Did you mean " + strings.Join(near, " or ") + "?"
	}
	return otherwise
}
