// Package configure finds the questions of a TensorFlow tree's ./configure, answers them,
// and runs it with no terminal.
//
// [Read] gives the [Script]. [Script.Answer] turns [Settings] into the variables that this
// script reads, and [Run] carries it to its end or fails on the first question left open.
package configure

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// Script is a tree's ./configure, bash or Python.
type Script struct {
	// Questions are those that it may ask. Many are asked only after a yes to another.
	Questions []Question
	text      string
}

// Question is one thing that the script asks unless a variable has the answer.
type Question struct {
	Variable string
	// Prompt is the question's text, or its subject where the script computes the text.
	Prompt string
}

var (
	shellGuard  = regexp.MustCompile(`-z "?\$\{?([A-Z]\w+)|"\$\{?([A-Z]\w+)\}?" ==? ""`)
	shellRead   = regexp.MustCompile(`^\s*read\s(?:.*?-\w*p\s+["'](.*)["'])?.*?(\w+)\s*(?:\|\|.*)?$`)
	pythonAsk   = regexp.MustCompile(`\b(?:get_var|set_build_var|set_action_env_var|get_from_env_or_user_or_default|prompt_loop_or_load_from_env)\(\s*environ_cp,\s*(?:var_name=)?['"]([A-Z]\w+)['"](?:,\s*['"]([^'"]+))?`)
	continuance = strings.NewReplacer("\r", "", "\"\\\n\"", "", "\"\\\r\n\"", "")
)

// Read reads ./configure and the scripts to which it hands its questions.
func Read(tree fs.FS) (*Script, error) {
	shell, err := fs.ReadFile(tree, "configure")
	if err != nil {
		return nil, fmt.Errorf("the tree has no ./configure: %w", err)
	}
	s := &Script{text: string(shell)}
	if strings.Contains(s.text, "python_config.sh") {
		helper, _ := fs.ReadFile(tree, "util/python/python_config.sh")
		s.text += "\n" + string(helper)
	}
	s.findShellQuestions()
	if strings.Contains(s.text, "configure.py") {
		python, _ := fs.ReadFile(tree, "configure.py")
		s.text += "\n" + string(python)
	}
	for _, match := range pythonAsk.FindAllStringSubmatch(s.text, -1) {
		s.add(match[1], match[2])
	}
	return s, nil
}

// findShellQuestions pairs each read with the test for an empty variable that leads up to it.
func (s *Script) findShellQuestions() {
	guarded := ""
	for line := range strings.SplitSeq(continuance.Replace(s.text), "\n") {
		if guard := shellGuard.FindStringSubmatch(line); guard != nil {
			guarded = guard[1] + guard[2]
		}
		if read := shellRead.FindStringSubmatch(line); read != nil && guarded != "" && !strings.Contains(line, "<") {
			s.add(guarded, strings.TrimSpace(read[1]))
			guarded = ""
		}
	}
}

func (s *Script) add(variable, prompt string) {
	if !slices.ContainsFunc(s.Questions, func(q Question) bool { return q.Variable == variable }) {
		s.Questions = append(s.Questions, Question{variable, prompt})
	}
}

// Reads reports whether the script names a variable.
func (s *Script) Reads(variable string) bool {
	for rest := s.text; ; {
		at := strings.Index(rest, variable)
		if at < 0 {
			return false
		}
		end := at + len(variable)
		if (at == 0 || !isWordByte(rest[at-1])) && (end == len(rest) || !isWordByte(rest[end])) {
			return true
		}
		rest = rest[end:]
	}
}

func isWordByte(b byte) bool { return b == '_' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' }
