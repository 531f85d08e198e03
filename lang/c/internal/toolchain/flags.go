package toolchain

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// flags are what a compiler's command line says of how to read C.
type flags struct {
	quoted, include, system, after []string // directories
	macros                         string   // a directive for each -D and -U
	forced                         string   // a directive for each -include
	forCompiler                    []string // those that change its macros or its search path
	trigraphs, neverFuses          bool
	dialect                        Dialect
	refused                        map[string]string // for each flag that is in force and not modelled, what it does
}

// A Dialect says which undefined behaviour the flags have defined.
type Dialect struct {
	Wraps   bool // -fwrapv: signed arithmetic wraps
	Untyped bool // -fno-strict-aliasing: memory may be used as any type
}

// read reports whether a flag is about the dialect, and takes it in if so.
func (d *Dialect) read(flag string) bool {
	switch flag {
	case "-fwrapv", "-fno-wrapv":
		d.Wraps = flag == "-fwrapv"
	case "-fno-strict-aliasing", "-fstrict-aliasing":
		d.Untyped = flag == "-fno-strict-aliasing"
	default:
		return false
	}
	return true
}

// unmodelled says what the flags do that change the meaning of C, and which flag undoes each.
var unmodelled = map[string]struct{ effect, undoneBy string }{
	"-m32":                        {"compiles for another target than x86-64", "-m64"},
	"-mx32":                       {"makes pointers 32 bits wide", "-m64"},
	"-funsigned-char":             {"makes char unsigned", "-fsigned-char"},
	"-fno-signed-char":            {"makes char unsigned", "-fsigned-char"},
	"-ftrapv":                     {"defines signed overflow", "-fno-trapv"},
	"-fno-strict-overflow":        {"lets pointers wrap", "-fstrict-overflow"},
	"-fshort-enums":               {"changes the size of enumerations", "-fno-short-enums"},
	"-fshort-wchar":               {"changes the size of wchar_t", "-fno-short-wchar"},
	"-fpack-struct":               {"changes the layout of structures", "-fno-pack-struct"},
	"-ffast-math":                 {"lets the compiler change float results", "-fno-fast-math"},
	"-Ofast":                      {"lets the compiler change float results", "-fno-fast-math"},
	"-funsafe-math-optimizations": {"lets the compiler change float results", "-fno-unsafe-math-optimizations"},
	"-ffinite-math-only":          {"lets the compiler ignore infinity and NaN", "-fno-finite-math-only"},
	"-fno-math-errno":             {"keeps <math.h> from setting errno", "-fmath-errno"},
	"-frounding-math":             {"lets the program change the rounding mode", "-fno-rounding-math"},
	"-fsingle-precision-constant": {"makes float constants single", "-fno-single-precision-constant"},
	"-ffreestanding":              {"takes the library's meaning from its names", "-fhosted"},
}

// flagPatterns sort the remaining flags. The first kind changes predefined macros or the search path, and the second
// changes neither those nor the meaning of a program.
var flagPatterns = sync.OnceValues(func() (forCompiler, harmless *regexp.Regexp) {
	forCompiler = regexp.MustCompile(`^-(std=[\w:]+|O[0-9sgz]?|pthread|nostdinc|fopenmp|f(no-)?(pic|PIC|pie|PIE)|` +
		`fstack-protector[-a-z]*|fsanitize=[-\w,]+|m64|march=[-\w]+|` +
		`m(no-)?(mmx|s?sse[\d.a]*|avx\w*|fma4?|f16c|bmi2?|popcnt|lzcnt|aes|pclmul|sha|crc32|cx16|xsave|movbe|adx))$`)
	harmless = regexp.MustCompile(`^(-(c|S|E|v|w|s|pg?|pipe|pedantic.*|W[^p].*|Wp[^,].*|W|g.*|M.*|[lL].+|o.+|xc|Q.*|` +
		`shared.*|static.*|rdynamic|(no-)?pie|nostdlib|save-temps.*|-?coverage|-param=.*|mtune=.*|mfpmath=sse|` +
		`m(no-)?(omit-leaf-frame-pointer|red-zone)|mprefer-vector-width=.*|mcmodel=.*)|` +
		`-f(no-)?(visibility|diagnostics|color|message|show|lto|fat-lto|profile|test-coverage|coverage|debug|stack|` +
		`cf-protection|function-sections|data-sections|omit-frame-pointer|common|plt|unroll|inline|tree-|vectorize|` +
		`slp-vectorize|builtin|exceptions|(asynchronous-)?unwind-tables|ident|semantic-interposition|align-|` +
		`sanitize-|use-ld|max-errors|error-limit|opt-info|openmp-simd|analyzer|peel-loops|prefetch-loop-arrays|` +
		`optimize-sibling-calls|strength-reduce|trapping-math|fp-contract=|excess-precision=|syntax-only).*)$`)
	return forCompiler, harmless
})

// withOperand lists the flags whose operand may be the next argument.
var withOperand = []string{
	"-iquote", "-isystem", "-idirafter", "-include", "-isysroot", "--sysroot", "--target", "-target", "--param",
	"-I", "-D", "-U", "-MF", "-MT", "-MQ", "-MJ", "-Xlinker", "-Xassembler", "-x", "-o", "-L", "-l",
}

// read takes in a compiler's arguments, whose paths are relative to a directory.
func (f *flags) read(args []string, directory string) error {
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		i := slices.IndexFunc(withOperand, func(flag string) bool { return strings.HasPrefix(arg, flag) })
		if i < 0 || arg == "-include-pch" || arg == "-I-" {
			if err := f.readPlain(arg, directory); err != nil {
				return err
			}
			continue
		}
		flag, operand := withOperand[i], arg[len(withOperand[i]):]
		if strings.HasPrefix(flag, "--") {
			operand = strings.TrimPrefix(operand, "=")
		}
		if operand == "" {
			if len(args) == 0 {
				return fmt.Errorf("the compiler flag %s lacks its operand", flag)
			}
			operand, args = args[0], args[1:]
		}
		f.readOperand(flag, operand, directory)
	}
	return nil
}

func (f *flags) readOperand(flag, operand, directory string) {
	path := resolve(directory, operand)
	switch flag {
	case "-I":
		f.include = append(f.include, path)
	case "-iquote":
		f.quoted = append(f.quoted, path)
	case "-isystem":
		f.system = append(f.system, path)
	case "-idirafter":
		f.after = append(f.after, path)
	case "-D":
		f.define(operand)
	case "-U":
		f.macros += "#undef " + firstLine(operand) + "\n"
	case "-include": // sought in the compiler's directory, and then on the search path
		f.forced += fmt.Sprintf("#if __has_include(\"%s\")\n#include \"%[1]s\"\n#else\n#include \"%s\"\n#endif\n", path, operand)
	case "-isysroot", "--sysroot":
		f.forCompiler = append(f.forCompiler, "--sysroot="+path)
	case "-target", "--target":
		if !isOurTarget(operand) {
			f.refuse(flag+" "+operand, "compiles for another target than x86-64 Linux")
		}
	case "-x":
		if operand != "c" && operand != "c-header" && operand != "none" {
			f.refuse("-x "+operand, "compiles another language than C")
		}
	}
}

func (f *flags) readPlain(arg, directory string) error {
	undoes := false
	for flag, meaning := range unmodelled {
		if arg == meaning.undoneBy {
			undoes = true
			delete(f.refused, flag)
		}
	}
	if strings.HasPrefix(arg, "-ffp-contract=") {
		f.neverFuses = arg == "-ffp-contract=off"
	}
	if strings.HasPrefix(arg, "-std=") {
		f.trigraphs = !strings.HasPrefix(arg, "-std=gnu")
	}
	switch forCompiler, harmless := flagPatterns(); {
	case arg == "-ansi":
		return f.readPlain("-std=c90", directory)
	case strings.HasPrefix(arg, "-Wp,"):
		return f.read(strings.Split(arg, ",")[1:], directory)
	case f.dialect.read(arg):
	case arg == "-fstrict-overflow":
		f.dialect.Wraps = false
	case arg == "-trigraphs":
		f.trigraphs = true
	case unmodelled[arg].effect != "":
		f.refuse(arg, unmodelled[arg].effect)
	case forCompiler.MatchString(arg):
		f.forCompiler = append(f.forCompiler, arg)
	case strings.HasPrefix(arg, "@"):
		f.refuse(arg, "names a file of further flags")
	case strings.HasPrefix(arg, "-") && !undoes && !harmless.MatchString(arg):
		f.refuse(arg, "is not known, and may change what C means")
	}
	return nil
}

// define takes in NAME or NAME=TEXT.
func (f *flags) define(definition string) {
	name, text, hasText := strings.Cut(firstLine(definition), "=")
	if !hasText {
		text = "1"
	}
	f.macros += "#define " + name + " " + text + "\n\n" // the empty line stops a last backslash
}

func (f *flags) refuse(flag, effect string) {
	if f.refused == nil {
		f.refused = map[string]string{}
	}
	f.refused[flag] = effect
}

// check refuses the flags under which a verdict might not hold.
func (f *flags) check() error {
	if len(f.refused) == 0 {
		return nil
	}
	flag := slices.Min(slices.Collect(maps.Keys(f.refused)))
	return fmt.Errorf("the compiler flag %s %s; C is modelled only without it", flag, f.refused[flag])
}

// KeepMeaning reports whether C that is read in a dialect means the same after some further flags.
func KeepMeaning(args []string, dialect Dialect) bool {
	f := flags{dialect: dialect}
	return f.read(args, "") == nil && f.check() == nil && f.dialect == dialect
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func resolve(directory, path string) string {
	if directory == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(directory, path)
}

func isOurTarget(triple string) bool {
	return strings.HasPrefix(triple, "x86_64-") && strings.Contains(triple, "linux") && !strings.HasSuffix(triple, "x32")
}
