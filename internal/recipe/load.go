package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/spell"
)

// DefaultName is the recipe that is read when none is named.
const DefaultName = "tfwheel.toml"

// maxBytes is some thousand times a long recipe.
const maxBytes = 4 << 20

// token matches a string, a comment, or a bare word that starts with a digit.
var token = regexp.MustCompile(`(?s)""".*?"""|'''.*?'''|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#[^\n]*|[\w.-]+`)

// bareVersion is a word that TOML would reject, or read as a number that has lost digits.
var bareVersion = regexp.MustCompile(`^(\d+(\.\d+)+\w*|sm_\d+\w?|compute_\d+\w?|0\d+|\d[0-9a-f]{6,})$`)

// ReadText reads a text file as editors save it: UTF-8, or UTF-16 with a byte order mark.
func ReadText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return string(data), err
}

// Load reads the recipe at path. With no path it reads tfwheel.toml, if there is one.
func Load(path string) (*Recipe, error) {
	r := &Recipe{}
	file := cmp.Or(path, DefaultName)
	if _, err := os.Stat(file); path == "" && errors.Is(err, fs.ErrNotExist) {
		r.Dir, err = os.Getwd()
		return r, err
	}
	return r, r.read(file)
}

func (r *Recipe) read(path string) error {
	if info, err := os.Stat(path); err == nil && info.Size() > maxBytes {
		return invalid("Name the recipe file.", "%s is over %d MB, which is too long for a recipe", path, maxBytes>>20)
	}
	text, err := ReadText(path)
	if err != nil {
		return invalid("Name a recipe file, or write one with `tfwheel init`.", "cannot read the recipe: %v", err)
	}
	quoted := token.ReplaceAllStringFunc(text, func(word string) string {
		if bareVersion.MatchString(word) {
			return `"` + word + `"`
		}
		return word
	})
	if err := toml.NewDecoder(strings.NewReader(quoted)).DisallowUnknownFields().EnableUnmarshalerInterface().Decode(r); err != nil {
		if format := regexp.MustCompile(`(?m)^format *= *(\d+)`).FindStringSubmatch(text); format != nil && format[1] != fmt.Sprint(Format) {
			return invalid("Use a newer tfwheel.", "%s has format %s, and this tfwheel reads format %d", path, format[1], Format)
		}
		return explainDecoding(path, quoted, err)
	}
	if r.Dir, err = filepath.Abs(filepath.Dir(path)); err != nil {
		return err
	}
	r.resolvePaths()
	if problem := r.check(); problem != nil {
		return invalid(problem.mend, "%s:%d: %s", path, lineOf(quoted, problem.text), problem.message)
	}
	return nil
}

func invalid(mend, format string, args ...any) finding.Finding {
	return finding.Errorf(finding.RecipeInvalid, format, args...).WithFix("%s", mend)
}

// lineOf returns the first line that holds wanted outside a comment.
func lineOf(text, wanted string) int {
	wanted, _, _ = strings.Cut(strings.TrimSpace(wanted), "\n")
	number := 0
	for line := range strings.Lines(text) {
		if number++; strings.Contains(line, wanted) && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			return number
		}
	}
	return 1
}

func explainDecoding(path, text string, err error) error {
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var unknown finding.List
		for _, failure := range strict.Errors {
			line, _ := failure.Position()
			key := strings.Join(failure.Key(), ".")
			unknown.Add(invalid(keyHint(key), "%s:%d: unknown key %s", path, line, key))
		}
		return unknown
	}
	line := 1
	if failure, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = failure.Position()
	} else if failure, ok := errors.AsType[*valueError](err); ok {
		line = lineOf(text, failure.text)
	}
	lines := strings.Split(text, "\n")
	typed := strings.TrimSpace(lines[min(line, len(lines))-1])
	switch {
	case strings.ContainsAny(typed, "“”„‘’«»"):
		return invalid(`Type straight quotes (") in their place.`, "%s:%d: curly quotes are not TOML", path, line)
	case strings.ContainsAny(typed, "\u00a0\u3000\u200b"):
		return invalid("Type plain spaces in their place.", "%s:%d: the line has a no-break or wide space", path, line)
	case strings.Contains(typed, `\`) && strings.Contains(err.Error(), "escape"):
		return invalid(`Put a Windows path in single quotes: 'C:\cuda'.`, "%s:%d: a backslash in double quotes starts an escape", path, line)
	}
	problem := strings.TrimPrefix(err.Error(), "toml: ")
	if kind := regexp.MustCompile(`cannot (?:decode|store) (?:TOML |an? )?([\w ]+?) in`).FindStringSubmatch(problem); kind != nil {
		problem = "this key takes no " + kind[1]
	}
	return invalid(`Write key = "value", with text in straight quotes and lists in [brackets]. docs/recipe.md shows every key.`, "%s:%d: %s", path, line, problem)
}

func keyHint(key string) string {
	name := key[strings.LastIndex(key, ".")+1:]
	var elsewhere []string
	for _, known := range Keys() {
		if strings.HasSuffix("."+known, "."+name) {
			elsewhere = append(elsewhere, known)
		}
	}
	if len(elsewhere) == 1 && !strings.Contains(elsewhere[0], ".") {
		return name + " belongs at the top of the file, before the first [table]."
	}
	if len(elsewhere) == 1 {
		return "Did you mean " + elsewhere[0] + "?"
	}
	return spell.Hint(key, Keys(), "Take it out; docs/recipe.md lists every key.")
}

// Keys lists every table and key, as "cuda" and "cuda.version".
func Keys() []string {
	var keys []string
	var walk func(prefix string, t reflect.Type)
	walk = func(prefix string, t reflect.Type) {
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
			t = t.Elem()
		}
		if t.Kind() != reflect.Struct {
			return
		}
		for field := range t.Fields() {
			if name := field.Tag.Get("toml"); name != "-" {
				keys = append(keys, prefix+name)
				walk(prefix+name+".", field.Type)
			}
		}
	}
	walk("", reflect.TypeFor[Recipe]())
	return keys
}
