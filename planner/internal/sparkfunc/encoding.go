package sparkfunc

import (
	"encoding/base64"
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"hudiflight/internal/fault"
	"hudiflight/internal/spark"
)

var encodingFunctions = []spark.Function{
	define("encode", func(a arguments) (any, error) { return encode(a.text(0), a.text(1)) }, binary, text, text),
	define("decode", func(a arguments) (any, error) { return decode(a.text(0), a.text(1)) }, text, binary, text),
	define("unbase64", func(a arguments) (any, error) { return unbase64(a.text(0)) }, binary, text),
	define("aes_decrypt", aesDecrypt, binary, binary, binary, text, text, binary),
}

// charsets gives the usual name for each of the others.
var charsets = map[string]string{
	"UTF8": "UTF-8", "ASCII": "US-ASCII", "LATIN1": "ISO-8859-1", "ISO8859-1": "ISO-8859-1", "UTF16": "UTF-16",
}

func charsetNamed(name string) string {
	if name = strings.ToUpper(name); charsets[name] != "" {
		return charsets[name]
	}
	return name
}

func unknownCharset(name string) error {
	return fault.Unsupported("the character set %s is not supported; use UTF-8, US-ASCII, ISO-8859-1, UTF-16, UTF-16BE or UTF-16LE", name)
}

// lastOf is the last character of each set that has one byte for each.
var lastOf = map[string]rune{"US-ASCII": 0x7f, "ISO-8859-1": 0xff}

func encode(s, charset string) (string, error) {
	var out []byte
	switch charset = charsetNamed(charset); charset {
	case "UTF-8":
		return s, nil
	case "US-ASCII", "ISO-8859-1":
		for _, r := range s {
			if r > lastOf[charset] {
				r = '?'
			}
			out = append(out, byte(r))
		}
	case "UTF-16", "UTF-16BE", "UTF-16LE":
		if charset == "UTF-16" && s != "" {
			s = "\ufeff" + s
		}
		for _, unit := range utf16.Encode([]rune(s)) {
			if charset == "UTF-16LE" {
				unit = unit<<8 | unit>>8
			}
			out = append(out, byte(unit>>8), byte(unit))
		}
	default:
		return "", unknownCharset(charset)
	}
	return string(out), nil
}

func decode(data, charset string) (string, error) {
	switch charset = charsetNamed(charset); charset {
	case "UTF-8":
		return mendUTF8(data), nil
	case "US-ASCII", "ISO-8859-1":
		out := make([]rune, len(data))
		for i := range out {
			if out[i] = rune(data[i]); out[i] > lastOf[charset] {
				out[i] = utf8.RuneError
			}
		}
		return string(out), nil
	case "UTF-16", "UTF-16BE", "UTF-16LE":
		return decodeUTF16(data, charset)
	}
	return "", unknownCharset(charset)
}

func decodeUTF16(data, charset string) (string, error) {
	if rest, marked := strings.CutPrefix(data, "\xff\xfe"); marked && charset == "UTF-16" {
		data, charset = rest, "UTF-16LE"
	} else if charset == "UTF-16" {
		data, charset = strings.TrimPrefix(data, "\xfe\xff"), "UTF-16BE"
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		if units[i] = uint16(data[2*i])<<8 | uint16(data[2*i+1]); charset == "UTF-16LE" {
			units[i] = units[i]<<8 | units[i]>>8
		}
	}
	s := string(utf16.Decode(units))
	if again, _ := encode(s, charset); again != data {
		return "", fault.Unsupported("decoding bytes that are not valid %s is not supported", charset)
	}
	return s, nil
}

// mendUTF8 puts one replacement character for each start of a character that is cut short or is half of a pair, as Java does.
func mendUTF8(data string) string {
	if utf8.ValidString(data) {
		return data
	}
	var out []byte
	for data != "" {
		r, size := utf8.DecodeRuneInString(data)
		if r == utf8.RuneError && size == 1 {
			start := strings.Replace(data[:1], "\xed", "\xec", 1) + data[1:min(len(data), 3)]
			for size < len(start) && (!utf8.FullRuneInString(start[:size+1]) || size == 2 && utf8.ValidString(start) && !utf8.RuneStart(start[2])) {
				size++
			}
		}
		out, data = utf8.AppendRune(out, r), data[size:]
	}
	return string(out)
}

var notBase64 = regexp.MustCompile(`[^A-Za-z0-9+/]+`)

// unbase64 skips what is not of the alphabet, and does not insist on padding.
func unbase64(s string) (string, error) {
	digits, rest, padded := strings.Cut(s, "=")
	digits = notBase64.ReplaceAllString(digits, "")
	data, err := base64.RawStdEncoding.DecodeString(digits)
	last := len(digits) % 4
	if err != nil || padded && (last == 0 || last == 2 && !strings.HasPrefix(rest, "=") || notBase64.ReplaceAllString(rest, "") != "") {
		return "", fault.Invalid("%.80q is not base64", s)
	}
	return string(data), nil
}
