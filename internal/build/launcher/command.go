package launcher

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// command is a call of the compiler that makes one object of one C or C++ source.
type command struct {
	source, object string
	isCXX          bool
	// withoutOutput has every option but -c and -o.
	withoutOutput []string
	// codeFlags decide what code the preprocessed text becomes, and warningFlags only what is said of it.
	codeFlags, warningFlags []string
	// systemFlags decide the text of the system's headers.
	systemFlags []string
	// includeDirs has the folders of each option that adds one to the search.
	includeDirs map[string][]string
	// toolsOutput is Bazel's output folder where this compiles a build tool, and targetOutput the folder of the wheel's own objects.
	toolsOutput, targetOutput string
	seed                      string
}

var (
	includeOptions = []string{"-iquote", "-I", "-isystem", "-idirafter"}
	takesAValue    = slices.Concat(includeOptions, []string{"-o", "-MF", "-D", "-U", "-include"})

	toolsOutput = regexp.MustCompile(`^(bazel-out/[^/]+?)-exec(-[^/]*)?/`)
	warningFlag = regexp.MustCompile(`^(-W[^,]*|-w|-pedantic(-errors)?|-f(no-)?(color-diagnostics|diagnostics-.*))$`)
	codeFlag    = regexp.MustCompile(`^(-O.*|-m[^/]*|-f[^/]*|--?std=.*|-stdlib=.*|-pthread|-pipe|-no-canonical-prefixes|--target=.*)$`)
	// These read or write other files than the source and the object, or change what the preprocessor prints.
	unsafeFlag = regexp.MustCompile(`^-mllvm|^-f(auto-|cs-)?(profile|test-|coverage|sanitize|module|lto|plugin|pass-|dump|opt-|save|stack-usage|callgraph|` +
		`time-|syntax-only|pch|preprocessed|directives|rewrite|input-charset|use-line|record|xray|embed|\w+-prefix-map)`)
	picFlag = regexp.MustCompile(`(?i)^-f(no-)?pi[ce]$`)
)

// parseCommand reports false for any call with an option that it does not know to be safe, such as -g.
func parseCommand(args []string) (c command, understood bool) {
	c.includeDirs = map[string][]string{}
	compiles, listsDependencies := false, false
	for i := 0; i < len(args); i++ {
		option, value := splitOption(args[i])
		given := []string{args[i]}
		if slices.Contains(takesAValue, args[i]) && i+1 < len(args) {
			i++
			value = args[i]
			given = append(given, value)
		}
		switch {
		case option == "-c":
			compiles = true
			continue
		case option == "-o":
			c.object = value
			continue
		case !strings.HasPrefix(option, "-") && c.source == "":
			c.source = option
			continue
		case strings.HasPrefix(option, "-frandom-seed="):
			c.seed = option
			continue
		case option == "-MF":
			listsDependencies = true
		case !c.classify(option, value):
			return command{}, false
		}
		c.withoutOutput = append(c.withoutOutput, given...)
	}
	c.isCXX = slices.Contains([]string{".cc", ".cpp", ".cxx"}, path.Ext(c.source))
	if !compiles || !listsDependencies || c.object == "" || !c.isCXX && path.Ext(c.source) != ".c" {
		return command{}, false
	}
	if c.isCXX {
		// This option changes the text of libstdc++, though not its code, and TensorFlow gives it to the wheel's sources alone.
		const noDeprecated = "-Wno-deprecated"
		c.withoutOutput = append(c.withoutOutput, noDeprecated)
		c.systemFlags = append(c.systemFlags, noDeprecated)
	}
	c.compileToolsLikeTheTarget()
	return c, true
}

// splitOption parts an option such as -DNAME from its value.
func splitOption(arg string) (option, value string) {
	for _, option := range takesAValue {
		if value, found := strings.CutPrefix(arg, option); found && option != "-include" {
			return option, value
		}
	}
	return arg, ""
}

func (c *command) classify(option, value string) (known bool) {
	switch {
	case slices.Contains(includeOptions, option):
		c.includeDirs[option] = append(c.includeDirs[option], value)
		if path.IsAbs(value) {
			c.systemFlags = append(c.systemFlags, option, value)
		}
	case option == "-D" || option == "-U":
		// The system's headers read no other names.
		if strings.HasPrefix(value, "_") || strings.HasPrefix(value, "NDEBUG") {
			c.systemFlags = append(c.systemFlags, option+value)
		}
	case strings.HasPrefix(option, "--sysroot="):
		c.systemFlags = append(c.systemFlags, option)
	case warningFlag.MatchString(option):
		c.warningFlags = append(c.warningFlags, option)
	case codeFlag.MatchString(option) && !unsafeFlag.MatchString(option):
		c.addCodeFlag(option)
	default:
		return slices.Contains([]string{"-MD", "-MMD", "-include", "-g0"}, option)
	}
	return true
}

// addCodeFlag keeps only the last of a repeated flag, which is the one that counts.
func (c *command) addCodeFlag(flag string) {
	c.codeFlags = slices.DeleteFunc(c.codeFlags, func(earlier string) bool {
		return earlier == flag || strings.HasPrefix(earlier, "-O") && strings.HasPrefix(flag, "-O") || picFlag.MatchString(earlier) && picFlag.MatchString(flag)
	})
	c.codeFlags = append(c.codeFlags, flag)
}

// compileToolsLikeTheTarget makes a build tool's object the very one that the wheel needs of the same source,
// so that it does not matter which of the two Bazel asks for first.
func (c *command) compileToolsLikeTheTarget() {
	if match := toolsOutput.FindStringSubmatch(c.object); match != nil {
		c.toolsOutput, c.targetOutput = match[0], match[1]+"/"
		c.withoutOutput = append(c.withoutOutput, "-fmacro-prefix-map="+c.toolsOutput+"="+c.targetOutput)
		if !slices.ContainsFunc(c.codeFlags, picFlag.MatchString) {
			c.withoutOutput = append(c.withoutOutput, "-fPIC")
			c.codeFlags = append(c.codeFlags, "-fPIC")
		}
	}
	// Where among the flags it stands differs between the two, and makes no difference.
	if at := slices.IndexFunc(c.codeFlags, picFlag.MatchString); at >= 0 {
		c.addCodeFlag(c.codeFlags[at])
	}
	if c.seed != "" {
		// Bazel's seed is the object's path, which differs too.
		c.seed = "-frandom-seed=" + c.asInTarget(c.source)
		c.withoutOutput = append(c.withoutOutput, c.seed)
	}
}

// asInTarget returns the path that a generated file has in the wheel's configuration.
func (c command) asInTarget(file string) string {
	if rest, found := strings.CutPrefix(file, c.toolsOutput); found {
		return c.targetOutput + rest
	}
	return file
}
