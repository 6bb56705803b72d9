package launcher

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// unit is a preprocessed source, with the tree of its includes.
type unit struct {
	main    *entry
	entries []*entry
	// passages is all the text, in order.
	passages []*passage
}

// entry is one reading of a file by the preprocessor.
type entry struct {
	// path is clean, and is that of the wheel's configuration.
	path   string
	parent *entry
	parts  []part
}

// part is either text or an #include.
type part struct {
	passage *passage
	include *include
}

// passage is a run of lines from one file.
type passage struct {
	entry *entry
	// marker says which file and line it starts at.
	marker string
	text   []byte
}

type include struct {
	name     string
	isQuoted bool
	// entered is nil where the preprocessor skipped a file that it had read before.
	entered *entry
}

// isSystem goes by the path, since Bazel names its own files relatively, those under -isystem too.
func (e *entry) isSystem() bool { return path.IsAbs(e.path) }

var (
	lineMarker   = regexp.MustCompile(`^# (\d+) "(.*)"( [12])?((?: [34])*)\n$`)
	includeLine  = regexp.MustCompile(`^#(?:include|include_next|import) ([<"])([^>"]*)[>"]`)
	rawStringTop = regexp.MustCompile(`(?:^|[^\w"])(?:u8|[uUL])?R"([^ ()\\\n"]{0,16})\(`)

	errUnreadable = errors.New("the preprocessor's output has a form that tfwheel does not know")
)

// unitParser reads what the compiler prints under -E -dI.
type unitParser struct {
	command
	unit
	current *entry
	// pending is an #include whose file may be entered next.
	pending *include
	// file, flags and line are where the next text stands.
	file, flags string
	line        int
}

func parseUnit(text []byte, c command) (*unit, error) {
	p := unitParser{command: c}
	p.main = &entry{path: c.asInTarget(c.source)}
	p.current = p.main
	start := 0
	for at := 0; at < len(text); {
		end := endOfLine(text, at)
		if line := text[at:end]; bytes.HasPrefix(line, []byte("# ")) || bytes.HasPrefix(line, []byte("#i")) && includeLine.Match(line) {
			p.addText(text[start:at])
			if err := p.readDirective(string(line)); err != nil {
				return nil, err
			}
			start = end
		}
		at = end
	}
	p.addText(text[start:])
	if p.current != p.main {
		return nil, errUnreadable
	}
	return &p.unit, nil
}

// endOfLine takes a raw string for part of the line that it starts in, since its own lines may look like directives.
func endOfLine(text []byte, at int) int {
	for {
		length := bytes.IndexByte(text[at:], '\n') + 1
		if length == 0 {
			return len(text)
		}
		line := text[at : at+length]
		if !bytes.Contains(line, []byte(`R"`)) {
			return at + length
		}
		top := rawStringTop.FindSubmatchIndex(line)
		if top == nil {
			return at + length
		}
		closing := fmt.Appendf(nil, `)%s"`, line[top[2]:top[3]])
		inside := bytes.Index(text[at+top[1]:], closing)
		if inside < 0 {
			return at + length
		}
		at += top[1] + inside + len(closing)
	}
}

func (p *unitParser) addText(text []byte) {
	// Blank lines are dropped at both ends, where their number depends on what was included before.
	blank := len(text) - len(bytes.TrimLeft(text, " \t\n"))
	top := bytes.LastIndexByte(text[:blank], '\n') + 1
	if blank < len(text) {
		line := p.line + bytes.Count(text[:top], []byte("\n"))
		found := &passage{entry: p.current, marker: marker(line, p.file, p.flags), text: bytes.TrimRight(text[top:], " \t\n")}
		p.passages = append(p.passages, found)
		p.current.parts = append(p.current.parts, part{passage: found})
		p.pending = nil
	}
	p.line += bytes.Count(text, []byte("\n"))
}

func marker(line int, file, flags string) string {
	return "# " + strconv.Itoa(line) + ` "` + file + `"` + flags + "\n"
}

func (p *unitParser) readDirective(line string) error {
	if match := includeLine.FindStringSubmatch(line); match != nil {
		p.pending = &include{name: match[2], isQuoted: match[1] == `"`}
		p.current.parts = append(p.current.parts, part{include: p.pending})
		p.line++
		return nil
	}
	match := lineMarker.FindStringSubmatch(line)
	if match == nil {
		return errUnreadable
	}
	p.line, _ = strconv.Atoi(match[1])
	p.file, p.flags = p.asInTarget(match[2]), match[4]
	if strings.Contains(p.file, "/../") && !path.IsAbs(p.file) {
		// Such a name depends on which file included this one first.
		p.file = path.Clean(p.file)
	}
	switch match[3] {
	case " 1":
		p.enter()
	case " 2":
		if p.current == p.main {
			return errUnreadable
		}
		p.current, p.pending = p.current.parent, nil
	}
	return nil
}

func (p *unitParser) enter() {
	entered := &entry{path: path.Clean(p.file), parent: p.current}
	if p.pending != nil {
		p.pending.entered = entered
	}
	p.entries = append(p.entries, entered)
	p.current, p.pending = entered, nil
}

// text returns the unit as the compiler would take it, with nothing that tells the two configurations apart.
func (u *unit) text() []byte { return join(u.main.path, u.passages) }

// join writes passages as a preprocessed source of this name.
func join(name string, passages []*passage) []byte {
	size := 0
	for _, p := range passages {
		size += len(p.marker) + len(p.text) + 1
	}
	text := append(make([]byte, 0, size+size/8), marker(1, name, "")...)
	inHeader := false
	for _, p := range passages {
		// Compilers warn of unused things in a source, and not of those in the headers that it enters.
		isHeader := p.entry.parent != nil
		if isHeader && !inHeader {
			text = append(text, marker(1, name, "")+marker(1, p.entry.path, " 1")...)
		} else if inHeader && !isHeader {
			text = append(text, marker(1, name, " 2")...)
		}
		inHeader = isHeader
		text = append(text, p.marker...)
		text = append(text, p.text...)
		text = append(text, '\n')
	}
	if inHeader {
		text = append(text, marker(1, name, " 2")...)
	}
	return text
}
