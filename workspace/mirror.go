package workspace

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

// googleNames are those of which tf_http_archive wants to find one in its first address.
var googleNames = []string{"mirror.tensorflow.org", "mirror.bazel.build", "storage.googleapis.com"}

// needsGoogleFirst tells the rules that fail without two addresses, the first naming a mirror of Google's.
func needsGoogleFirst(call *build.Rule) bool {
	return slices.Contains([]string{"tf_http_archive", "third_party_http_archive"}, call.Kind())
}

// withGoogleNames gives address those names that the tree's first address has. They go in a fragment, which no server sees.
func withGoogleNames(address, first string) string {
	for _, name := range googleNames {
		if strings.Contains(first, name) && !strings.Contains(address, name) {
			if strings.Contains(address, "#") {
				address += "," + name
			} else {
				address += "#" + name
			}
		}
	}
	return address
}

// mirrored returns an address as the first fitting mirror has it, and that mirror.
func (r rewriter) mirrored(name, address string) (string, *Mirror) {
	for _, m := range r.mirrors {
		if m.Name != "" && m.Name == name {
			return m.URL, &m
		}
	}
	for _, m := range r.mirrors {
		if strings.HasPrefix(address, m.URL) && (m.Prefix == "" || !strings.HasPrefix(m.Prefix, m.URL)) {
			return address, nil
		}
	}
	for _, m := range r.mirrors {
		if rest, under := strings.CutPrefix(address, m.Prefix); under && m.Prefix != "" {
			if strings.HasSuffix(m.Prefix, "/") && !strings.HasSuffix(m.URL, "/") {
				m.URL += "/"
			} else if strings.HasPrefix(rest, "/") {
				m.URL = strings.TrimSuffix(m.URL, "/")
			}
			return m.URL + rest, &m
		}
	}
	return address, nil
}

// mirrorPrefixes rewrites every address under a mirror's prefix that no other change has taken.
func (r rewriter) mirrorPrefixes() {
	for _, dependency := range r.Dependencies {
		if d, err := r.declaration(dependency); err == nil && needsGoogleFirst(d.call) {
			r.mirrorGoogleFirst(d)
		}
	}
	for _, path := range r.files {
		// A file that does not parse is under Unresolved already.
		if s, err := r.source(path); err == nil {
			r.mirrorLiterals(s)
		}
	}
}

// mirrorGoogleFirst writes out what a changed literal would spoil: the first address of a list,
// or the whole of tf_mirror_urls(…), which gives two addresses for https alone.
func (r rewriter) mirrorGoogleFirst(d declaration) {
	list, isList := d.call.Attr("urls").(*build.ListExpr)
	addresses, reason := slices.Clone(d.URLs), ""
	for i, address := range d.URLs {
		if mirrored, mirror := r.mirrored("", address); mirror != nil && (i == 0 || !isList) {
			addresses[i], reason = mirrored, "the mirror of "+mirror.Prefix
		}
	}
	switch {
	case reason == "":
	case isList && len(list.List) > 0:
		d.source.replace(list.List[0], strconv.Quote(withGoogleNames(addresses[0], d.URLs[0])), reason)
	default:
		_ = d.setAddresses(addresses, d.SHA256, reason)
	}
}

// mirrorLiterals rewrites the strings from which the declared addresses are made.
func (r rewriter) mirrorLiterals(s *source) {
	kept := map[build.Expr]bool{}
	build.Walk(s.syntax, func(x build.Expr, stack []build.Expr) {
		if call, ok := x.(*build.CallExpr); ok && needsGoogleFirst(s.syntax.Rule(call)) {
			urls := s.syntax.Rule(call).Attr("urls")
			if list, ok := urls.(*build.ListExpr); ok && len(list.List) > 0 {
				urls = list.List[0]
			}
			kept[urls] = true
		}
		if def, ok := x.(*build.DefStmt); ok && def.Name == "tf_mirror_urls" {
			kept[x] = true
		}
		literal, ok := x.(*build.StringExpr)
		if !ok || kept[x] || slices.ContainsFunc(stack, func(outer build.Expr) bool { return kept[outer] }) || !r.beginsAnAddress(literal.Value) {
			return
		}
		if address, mirror := r.mirrored("", literal.Value); mirror != nil {
			if strings.Contains(literal.Value, "%s") {
				address = strings.ReplaceAll(mirror.URL, "%", "%%") + strings.TrimPrefix(address, mirror.URL)
			}
			s.replace(literal, strconv.Quote(address), "the mirror of "+mirror.Prefix)
		}
	})
}

// beginsAnAddress tells the start of a download's address from a link in a message, or a bare scheme.
func (r rewriter) beginsAnAddress(literal string) bool {
	if strings.HasSuffix(literal, "://") {
		return false
	}
	if at := strings.IndexAny(literal, "{%"); at >= 0 {
		literal = literal[:at]
	}
	return strings.Contains(literal, "://") && slices.ContainsFunc(r.Dependencies, func(d Dependency) bool {
		return slices.ContainsFunc(d.URLs, func(address string) bool { return strings.HasPrefix(address, literal) })
	})
}
