package workspace

import (
	"bytes"
	"cmp"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/tfwheel/tfwheel/patches"
)

// source is a parsed file that collects changes at byte positions.
// Printing it anew would reformat the files of 1.8 and older.
type source struct {
	path    string
	content []byte
	syntax  *build.File
	splices []splice
	reasons []string
}

type splice struct {
	start, end int
	text       string
}

func parseSource(tree fs.FS, path string) (*source, error) {
	content, err := fs.ReadFile(tree, path)
	if err != nil {
		return nil, err
	}
	syntax, err := build.ParseDefault(path, withSameLength(content))
	return &source{path: path, content: content, syntax: syntax}, err
}

// withSameLength makes a file parseable without moving any byte. A BOM becomes
// carriage returns, which count as neither a line nor an indentation.
func withSameLength(content []byte) []byte {
	blunted := withoutOldEscapes(content)
	return slices.Concat(bytes.Repeat([]byte{'\r'}, len(content)-len(blunted)), blunted)
}

// call returns the call that declares a dependency.
func (s *source) call(d Dependency) *build.Rule {
	var found *build.Rule
	build.Walk(s.syntax, func(x build.Expr, _ []build.Expr) {
		call, ok := x.(*build.CallExpr)
		if ok && call.ListStart.Line == d.Line && (found == nil || call.ListStart.LineRune == d.column) {
			found = s.syntax.Rule(call)
		}
	})
	return found
}

// replace puts text in place of x, unless an earlier change has already taken those bytes.
func (s *source) replace(x build.Expr, text, reason string) {
	start, end := x.Span()
	s.add(splice{start.Byte, end.Byte, text}, reason)
}

func (s *source) add(change splice, reason string) {
	overlaps := func(other splice) bool { return change.start < other.end && other.start < change.end }
	if slices.ContainsFunc(s.splices, overlaps) || slices.Contains(s.splices, change) {
		return
	}
	s.splices = append(s.splices, change)
	if !slices.Contains(s.reasons, reason) && change.text != string(s.content[change.start:change.end]) {
		s.reasons = append(s.reasons, reason)
	}
}

func (s *source) text(x build.Expr) string {
	start, end := x.Span()
	return string(s.content[start.Byte:end.Byte])
}

// set gives a call's attribute a value, adding the attribute before the first keyword if it is absent.
func (s *source) set(call *build.Rule, attribute, value, reason string) {
	if existing := call.Attr(attribute); existing != nil {
		s.replace(existing, value, reason)
		return
	}
	first, _ := call.AttrDefn(call.AttrKeys()[0]).Span()
	separator := " "
	if indent := s.content[bytes.LastIndexByte(s.content[:first.Byte], '\n')+1 : first.Byte]; len(bytes.TrimSpace(indent)) == 0 {
		separator = "\n" + string(indent)
		if bytes.Contains(s.content, []byte("\r\n")) {
			separator = "\r" + separator
		}
	}
	s.add(splice{first.Byte, first.Byte, attribute + " = " + value + "," + separator}, reason)
}

func (s *source) edit() (patches.Edit, bool) {
	slices.SortStableFunc(s.splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var after []byte
	done := 0
	for _, change := range s.splices {
		after = append(append(after, s.content[done:change.start]...), change.text...)
		done = change.end
	}
	after = append(after, s.content[done:]...)
	return patches.Edit{Path: s.path, Reason: strings.Join(s.reasons, "; "), Before: s.content, After: after}, !bytes.Equal(after, s.content)
}

func quoteList(items ...string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = strconv.Quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
