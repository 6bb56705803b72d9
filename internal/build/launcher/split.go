package launcher

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
)

var (
	oneLineTypedef = regexp.MustCompile(`^(__extension__ )?typedef [^{}]*;$`)
	pragmaLine     = regexp.MustCompile(`(?m)^\s*#pragma .*`)
	harmlessPragma = regexp.MustCompile(`diagnostic|_macro|system_header|unroll|loop|omp|message|warning|deprecated|poison`)

	errInContext = errors.New("a header is included inside braces or under a #pragma")
)

// remainder returns what is left of a unit once the shared headers and the system's headers that they need come first.
// The latter were preprocessed on their own, so it fails unless the unit has the same text of them.
func remainder(u *unit, shared *closure, system *unit) ([]*passage, error) {
	systemFiles := map[string]bool{}
	for _, e := range system.entries {
		systemFiles[e.path] = true
	}
	// seen says of each line of the system's headers whether the unit has it too.
	seen := map[string]*bool{}
	for _, p := range system.passages {
		for line := range bytes.Lines(p.text) {
			seen[string(bytes.TrimSpace(line))] = new(bool)
		}
	}
	var kept []*passage
	var before surroundings
	for _, p := range u.passages {
		isMoved := shared.entries[p.entry] || systemFiles[p.entry.path]
		if !isMoved {
			kept = append(kept, p)
		}
		switch {
		case p.entry.isSystem():
			own, err := compareSystemText(p, seen, isMoved)
			if err != nil {
				return nil, err
			}
			kept = append(kept, own...)
		case !isMoved:
			before.read(p.text)
		case !before.isNeutral():
			return nil, errInContext
		}
	}
	for line, isInUnit := range seen {
		if !*isInUnit && line != "" && !oneLineTypedef.MatchString(line) {
			return nil, fmt.Errorf("the system's headers have a line that this source does not get: %s", line)
		}
	}
	return kept, nil
}

// compareSystemText marks the passage's lines as seen, and returns those that a moved passage must leave behind.
// The C library puts a typedef into whichever header comes first. Repeating one is allowed, and a conflict is an error.
func compareSystemText(p *passage, seen map[string]*bool, isMoved bool) (left []*passage, err error) {
	for line := range bytes.Lines(p.text) {
		line = bytes.TrimSpace(line)
		isInUnit := seen[string(line)]
		switch {
		case isInUnit != nil:
			*isInUnit = true
		case !isMoved || len(line) == 0:
		case oneLineTypedef.Match(line):
			left = append(left, &passage{entry: p.entry, marker: p.marker, text: line})
		default:
			return nil, fmt.Errorf("%s has a line for this source alone: %s", p.entry.path, line)
		}
	}
	return left, nil
}

// surroundings is what the text before a header does to its meaning.
type surroundings struct {
	openBraces  int
	underPragma bool
}

func (s *surroundings) read(text []byte) {
	s.openBraces += bytes.Count(text, []byte("{")) - bytes.Count(text, []byte("}"))
	if !bytes.Contains(text, []byte("#pragma ")) {
		return
	}
	for _, pragma := range pragmaLine.FindAll(text, -1) {
		s.underPragma = s.underPragma || !harmlessPragma.Match(pragma)
	}
}

func (s *surroundings) isNeutral() bool { return s.openBraces == 0 && !s.underPragma }
