package configure

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	emptyTest = regexp.MustCompile(`-z "?\$\{?([A-Z]\w+)|"\$\{?([A-Z]\w+)\}?" ==? ""`)
	shellRead = regexp.MustCompile(`^read\s(?:.*?-\w*p\s+["'](.*)["'])?.*?(\w+)\s*(?:\|\|.*)?$`)
	shellEcho = regexp.MustCompile(`^echo\s+(?:-\w+\s+)?["'](.*)["']`)
	joinLines = strings.NewReplacer("\"\\\n\"", "", "\\\n", " ")
)

// guard is a test for an empty variable. The block that it opens ends with its indentation.
type guard struct {
	variable string
	indent   int
}

// findShellQuestions names each read by the variable that would answer it. That is the one read into,
// unless the read stands in a block that tests another, as a yes or no does.
func (s *Script) findShellQuestions() {
	tested := map[string]bool{}
	var open []guard
	echoed := ""
	for line := range strings.Lines(joinLines.Replace(s.text)) {
		code := strings.TrimSpace(line)
		if code == "" || code[0] == '#' {
			continue
		}
		indent := strings.Index(line, code)
		for len(open) > 0 && open[len(open)-1].indent >= indent {
			open = open[:len(open)-1]
		}
		if test := emptyTest.FindStringSubmatch(code); test != nil {
			open, tested[test[1]+test[2]] = append(open, guard{test[1] + test[2], indent}), true
		}
		if echo := shellEcho.FindStringSubmatch(code); echo != nil {
			echoed = echo[1]
		}
		read := shellRead.FindStringSubmatch(code)
		if read == nil || strings.Contains(strings.Replace(code, read[1], "", 1), "<") {
			continue
		}
		prompt, variable := strings.TrimSpace(cmp.Or(read[1], echoed)), read[2]
		switch {
		case tested[variable]:
		case len(open) > 0:
			variable = open[len(open)-1].variable
		case strings.Contains(prompt, "Python library path"):
			// 0.11 asks for this whatever the environment holds.
			variable, s.typedInto["PYTHON_LIB_PATH"] = "PYTHON_LIB_PATH", read[2]
		}
		s.add(variable, prompt)
	}
}
