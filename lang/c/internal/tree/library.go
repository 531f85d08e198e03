package tree

import (
	"cmp"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir/libc"
)

// This file knows the types of the library's functions and of gcc's builtins. Package lower gives them their meaning.

const errnoName = libc.Errno

// prototypes holds the result and then the parameters of each function, by the letters of prototypeLetters. A dot
// stands for `...`, and a g for a float or a double. The functions of <math.h> are not listed.
var prototypes = func() map[string]string {
	table := map[string]string{}
	for prototype, names := range map[string]string{
		"pz": "malloc", "pzz": "calloc aligned_alloc", "ppz": "realloc", "ipzz": "posix_memalign", "ss": "strdup",
		"vp": "free", "ppiz": "memset memchr", "pppz": "memcpy memmove", "ippz": "memcmp", "zs": "strlen",
		"zsz": "strnlen", "iss": "strcmp", "issz": "strncmp", "sss": "strcpy strcat strstr strpbrk",
		"sssz": "strncpy strncat", "ssi": "strchr strrchr", "zss": "strspn strcspn", "is": "atoi puts", "ls": "atol",
		"is.": "printf", "ips.": "fprintf", "iss.": "sprintf", "iszs.": "snprintf", "isp": "fputs",
		"ii": "putchar abs", "iip": "putc fputc", "ip": "fflush", "vi": "exit", "v": "abort", "ll": "labs llabs",
		"ddi": "ldexp", "ffi": "ldexpf", "vb": "assert", "vssus": "__assert_fail",
		"ig": "isnan isfinite __builtin_isinf_sign",
		"igg": "__builtin_isgreater __builtin_isgreaterequal __builtin_isless __builtin_islessequal " +
			"__builtin_islessgreater __builtin_isunordered",
		"lll": "__builtin_expect", "d": "__builtin_huge_val __builtin_inf", "f": "__builtin_huge_valf __builtin_inff",
		"ds": "__builtin_nan", "fs": "__builtin_nanf", "vp.": "__builtin_prefetch",
		"hh": "__builtin_bswap16", "uu": "__builtin_bswap32", "zz": "__builtin_bswap64",
	} {
		for name := range strings.FieldsSeq(names) {
			table[name] = prototype
		}
	}
	table["__builtin_unreachable"], table["__builtin_trap"] = "v", "v"
	return table
}()

var prototypeLetters = map[rune]*Type{
	'v': voidType, 'p': voidType.Pointer(), 's': charType.Pointer(), 'b': TypeOf(csyntax.Bool),
	'h': TypeOf(csyntax.UShort), 'i': TypeOf(csyntax.Int), 'u': TypeOf(csyntax.UInt),
	'l': TypeOf(csyntax.Long), 'z': TypeOf(csyntax.ULong),
	'f': TypeOf(csyntax.Float), 'd': TypeOf(csyntax.Double),
}

// prototypeOf returns the name under which a function is known, and its letters; or two empty strings.
func prototypeOf(name string) (known, letters string) {
	if letters := prototypes[name]; letters != "" {
		return name, letters
	}
	name = strings.TrimPrefix(name, "__builtin_")
	f := libc.Lookup(name)
	switch {
	case prototypes[name] != "":
		return name, prototypes[name]
	case f == nil || f.Math == nil || f.Name != name:
		return "", ""
	case strings.HasSuffix(name, "f") && libc.Lookup(name[:len(name)-1]) != nil:
		return name, strings.Repeat("f", f.Arity()+1)
	}
	return name, strings.Repeat("d", f.Arity()+1)
}

// Standard returns the name and the type of the library's function or the builtin that o is; or "" and nil, also if
// the file defines it or gives it another type. A builtin that takes either float type has no Params.
func (o *Object) Standard() (string, *Type) {
	if o.Storage != Function || o.Func != nil || !o.External || o.Why != "" {
		return "", nil
	}
	name, letters := prototypeOf(o.Name)
	if name == "" {
		return "", nil
	}
	t := prototypeType(letters)
	fits := o.Type.Elem.passesAs(t.Elem) && o.Number == t.Elem.Number
	if o.Type.Prototyped && t.Prototyped {
		fits = fits && len(o.Type.Params) == len(t.Params) && o.Type.Variadic == t.Variadic
		for i := 0; fits && i < len(t.Params); i++ {
			fits = o.Type.Params[i].passesAs(t.Params[i])
		}
	}
	if !fits {
		return "", nil
	}
	return name, t
}

func prototypeType(letters string) *Type {
	t := &Type{Kind: FuncType, Elem: prototypeLetters[rune(letters[0])], Prototyped: !strings.Contains(letters, "g")}
	for _, letter := range letters[1:] {
		if letter == '.' {
			t.Variadic = true
		} else if t.Prototyped {
			t.Params = append(t.Params, prototypeLetters[letter])
		}
	}
	return t
}

// isBuiltin reports whether a name is one of the compiler's own, and so is no function that another file defines.
func isBuiltin(name string) bool {
	for _, prefix := range []string{"__builtin_", "__sync_", "__atomic_", "__c11_", "__va"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return name == "alloca"
}

// whyNotBuiltin says why a call of a function that the file does not define has no model.
func whyNotBuiltin(o *Object, args []*Expr) string {
	name, t := o.Standard()
	switch {
	case name == "" && isBuiltin(o.Name):
		return "it calls " + o.Name
	case name == "":
		return ""
	case strings.HasPrefix(name, "__builtin_nan") && (len(args) != 1 || args[0].Bare().Kind != String || args[0].Bare().Op != ""):
		return "it makes a NaN with a payload"
	case !t.Prototyped && len(args) != len(prototypes[name])-1,
		t.Prototyped && (len(args) < len(t.Params) || len(args) > len(t.Params) && !t.Variadic):
		return "its arguments do not suit " + name
	}
	for i, arg := range args {
		if i < len(t.Params) && whyNotConverted(arg, t.Params[i]) != "" || !t.Prototyped && !arg.Type.Number.IsFloat() {
			return cmp.Or(whyOther(arg.Type), "its arguments do not suit "+name)
		}
	}
	return ""
}

// implicitFunction declares a function by its call, as C89 allows. Like gcc, it knows the types of the library's.
func (c *converter) implicitFunction(name string) *Object {
	o := c.linked[name]
	if o == nil {
		o = &Object{Name: name, Storage: Function, External: true}
		if _, letters := prototypeOf(name); letters != "" {
			o.setType(prototypeType(letters))
		} else if isBuiltin(name) {
			o.setType(&Type{Kind: FuncType, Elem: unknownType})
		} else {
			o.setType(&Type{Kind: FuncType, Elem: TypeOf(csyntax.Int)})
		}
	}
	c.scopes[0][name], c.linked[name] = meaning{object: o}, o
	return o
}

func returnsTwice(name string) bool {
	return strings.HasSuffix(name, "setjmp") || name == "vfork" || name == "getcontext"
}

// floatEnvironment holds the functions that change how float operations round, or tell which have run.
var floatEnvironment = setOf(`fesetround fesetenv feupdateenv feholdexcept fegetenv fetestexcept fegetexceptflag
	feclearexcept feenableexcept`)

var errnoReaders = setOf("errno __errno_location perror err warn verr vwarn")

func readsErrno(name string) bool { return errnoReaders[name] }

func isErrnoLocation(e *Expr) bool {
	e = e.Bare()
	return e.Kind == Call && e.Callee() != nil && e.Callee().Name == "__errno_location"
}

// errno returns the library's errno, and notes that the file can tell its value.
func (c *converter) errno() *Object {
	if c.file.Errno == nil {
		c.file.Errno = c.linked[errnoName]
	}
	if c.file.Errno == nil {
		c.file.Errno = &Object{Name: errnoName, Storage: Static, External: true, Scope: Span{End: len(c.file.Source.Text)}}
		c.file.Errno.setType(TypeOf(csyntax.Int))
		c.linked[errnoName] = c.file.Errno
	}
	c.mention(c.file.Errno)
	return c.file.Errno
}
