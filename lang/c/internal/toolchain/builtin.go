package toolchain

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"transcheck/lang/c/internal/cpp"
)

// The attributes and built-in functions that headers often ask for. gcc has them all.
const (
	usualAttributes = `access alias aligned alloc_align alloc_size always_inline artificial cleanup cold const constructor
		copy deprecated destructor error flatten format format_arg gnu_inline hot indirect_return leaf malloc may_alias mode noclone
		noinline nonnull nonstring noreturn nothrow no_sanitize no_sanitize_address optimize packed pure returns_nonnull
		returns_twice section sentinel target unused used vector_size visibility warn_unused_result warning weak`
	usualBuiltins = `assume_aligned add_overflow bswap16 bswap32 bswap64 clz clzll constant_p ctz ctzll expect
		memcpy mul_overflow popcount popcountll prefetch sub_overflow trap types_compatible_p unreachable`
)

// dateOfDeprecated is gcc's answer for that attribute, which C23 has too.
const dateOfDeprecated = "201904"

// usualQuestions returns the questions that a compiler is asked along with its macros. Each answer is 0, 1 or
// dateOfDeprecated.
func usualQuestions() (questions []string) {
	for name := range strings.FieldsSeq(usualAttributes) {
		questions = append(questions, "__has_attribute(__"+name+"__)")
	}
	for name := range strings.FieldsSeq(usualBuiltins) {
		questions = append(questions, "__has_builtin(__builtin_"+name+")")
	}
	return questions
}

// standardVersions gives the __STDC_VERSION__ of each -std, after its `c` or `gnu`. C89 has none.
var standardVersions = map[string]string{
	"89": "", "90": "", "99": "199901L", "9x": "199901L", "11": "201112L", "1x": "201112L", "17": "201710L", "18": "201710L",
}

// builtInCompiler returns the stand-in for gcc.
func builtInCompiler(flags []string) (*compiler, error) {
	c := &compiler{answers: map[string]string{}}
	if !slices.Contains(flags, "-nostdinc") {
		c.directories = []string{builtInDirectory}
	}
	for _, question := range usualQuestions() {
		c.answers[question] = "1"
	}
	c.answers["__has_attribute(__deprecated__)"] = dateOfDeprecated
	c.answers["__has_builtin(__builtin_fclose)"] = "0"
	definitions := string(builtInHeader("internal/predefined.h").Text)
	for _, flag := range flags {
		directives, ok := macrosOfFlag(flag)
		if !ok {
			return nil, fmt.Errorf("only a C compiler can tell which macros and headers %s gives", flag)
		}
		definitions += directives
	}
	return c, c.define(definitions)
}

// macrosOfFlag returns the directives that do to the predefined macros what a flag does.
func macrosOfFlag(flag string) (directives string, ok bool) {
	if standard, ok := strings.CutPrefix(flag, "-std="); ok {
		return macrosOfStandard(standard)
	}
	switch flag {
	case "-O0":
		return "#undef __OPTIMIZE__\n#undef __OPTIMIZE_SIZE__\n#define __NO_INLINE__ 1\n", true
	case "-O", "-O1", "-O2", "-O3", "-Og":
		return "#define __OPTIMIZE__ 1\n#undef __OPTIMIZE_SIZE__\n#undef __NO_INLINE__\n", true
	case "-Os", "-Oz":
		return "#define __OPTIMIZE__ 1\n#define __OPTIMIZE_SIZE__ 1\n#undef __NO_INLINE__\n", true
	case "-pthread":
		return "#define _REENTRANT 1\n", true
	case "-fopenmp":
		return "#define _REENTRANT 1\n#define _OPENMP 201511\n", true
	case "-fPIC", "-fpic":
		return "#undef __PIE__\n#undef __pie__\n", true
	}
	return "", slices.Contains([]string{"-nostdinc", "-m64", "-msse", "-msse2", "-fPIE", "-fpie"}, flag)
}

func macrosOfStandard(standard string) (directives string, ok bool) {
	year, isGNU := strings.CutPrefix(standard, "gnu")
	version, ok := standardVersions[strings.TrimPrefix(year, "c")]
	directives = "#undef __STDC_VERSION__\n"
	if version != "" {
		directives += "#define __STDC_VERSION__ " + version + "\n"
	}
	unicode := "#undef __STDC_UTF_16__\n#undef __STDC_UTF_32__\n"
	if version >= "2011" || isGNU && version != "" {
		unicode = "#define __STDC_UTF_16__ 1\n#define __STDC_UTF_32__ 1\n"
	}
	directives += unicode
	if isGNU {
		return directives + "#undef __STRICT_ANSI__\n#define linux 1\n#define unix 1\n", ok
	}
	return directives + "#define __STRICT_ANSI__ 1\n#undef linux\n#undef unix\n", ok
}

// Declarations returns the declarations of the types and functions that the compiler has built in.
var Declarations = sync.OnceValues(func() ([]cpp.Token, error) {
	result, err := cpp.Run(builtInHeader("internal/builtins.h"), cpp.Options{})
	if err != nil {
		return nil, err
	}
	result.Main.System = true
	return result.Tokens, nil
})
