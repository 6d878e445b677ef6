package sparkfunc

import (
	"regexp"
	"slices"
	"strings"

	"hudiflight/internal/fault"
)

// A Picture is the format of to_char and to_number, such as S$9,990.00.
type Picture struct {
	// leading and trailing are S, MI or empty.
	leading, trailing string
	dollar, point     bool
	// groups are the runs of 0 and 9 before the point.
	groups []string
	// Precision and Scale count all digits, and those after the point.
	Precision, Scale int
}

var pictureForm = regexp.MustCompile(`^(S|MI)?(\$)?([09]+(?:[,G][09]+)*)(?:[.D]([09]+))?(S|MI)?$`)

// ParsePicture reads a format in any letter case.
func ParsePicture(source string) (Picture, error) {
	found := pictureForm.FindStringSubmatch(strings.ToUpper(source))
	if found == nil || found[1] != "" && found[5] != "" {
		return Picture{}, fault.Unsupported("the number format '%.80s' is not supported; write one such as S$9,990.00, with digits on both sides of any point", source)
	}
	p := Picture{leading: found[1], trailing: found[5], dollar: found[2] != "", point: found[4] != "", Scale: len(found[4])}
	p.groups = strings.Split(strings.ReplaceAll(found[3], "G", ","), ",")
	if p.Precision = len(strings.Join(p.groups, "")) + p.Scale; p.Precision > 38 {
		return Picture{}, fault.Invalid("the number format '%.80s' has more than 38 digits", source)
	}
	return p, nil
}

var pictureOf = remembered(ParsePicture)

// toNumber gives the number's digits, or NULL if the text does not fit the picture.
func toNumber(a arguments) (any, error) {
	p, err := pictureOf(a.text(1))
	if err != nil {
		return nil, err
	}
	rest, sign := a.text(0), ""
	take := func(prefix string) (found bool) {
		rest, found = strings.CutPrefix(rest, prefix)
		return found
	}
	takeSign := func(kind string) {
		if kind != "" && take("-") {
			sign = "-"
		} else if kind == "S" {
			take("+")
		}
	}
	takeGroups := func() []string {
		end := len(rest) - len(strings.TrimLeft(rest, "0123456789, \t\n\v\f\r"))
		run := strings.Join(strings.Fields(rest[:end]), "")
		rest = rest[end:]
		return strings.Split(run, ",")
	}
	if strings.ContainsFunc(rest, func(r rune) bool { return r > '~' || r > '\r' && r < ' ' }) {
		return nil, fault.Unsupported("reading a number with characters outside ASCII is not supported: %.80q", rest)
	} else if takeSign(p.leading); p.dollar && !take("$") && rest != "" {
		return nil, nil
	}
	whole, fraction := takeGroups(), []string{""}
	if p.point && take(".") {
		fraction = takeGroups()
	}
	takeSign(p.trailing)
	digits := strings.Join(whole, "")
	fits := rest == "" && p.fits(whole) && len(fraction) == 1 && len(fraction[0]) <= p.Scale
	if fits && digits == "" && !p.point {
		return nil, fault.Invalid("%q has no digits", a.text(0))
	}
	return orNull(sign+"0"+digits+"."+fraction[0]+"0", fits, nil)
}

// fits compares groups from the right. One that starts with 0 needs all its digits.
func (p Picture) fits(groups []string) bool {
	missing := len(p.groups) - len(groups)
	if missing < 0 {
		return false
	}
	return slices.EqualFunc(p.groups, append(make([]string, missing), groups...), func(wanted, group string) bool {
		return len(group) == len(wanted) || len(group) < len(wanted) && wanted[0] == '9'
	})
}

// toChar writes a decimal. One that does not fit becomes a row of #.
func toChar(a arguments) (any, error) {
	p, err := pictureOf(a.text(1))
	if err != nil {
		return nil, err
	}
	number, negative := strings.CutPrefix(a.text(0), "-")
	whole, fraction, _ := strings.Cut(number, ".")
	whole, fraction = strings.TrimLeft(whole, "0"), strings.TrimRight(fraction, "0")
	if room := p.Precision - p.Scale; len(whole) > room || len(fraction) > p.Scale {
		whole, fraction = strings.Repeat("#", room), strings.Repeat("#", p.Scale)
	}
	out := signOf(p.leading, negative)
	if p.dollar {
		out += "$"
	}
	digits := p.layOut(padLeft(whole, " ", p.Precision-p.Scale))
	if blanks := len(digits) - len(strings.TrimLeft(digits, " ")); out == "+" || out == "-" { // A sign stays next to its digits.
		out = digits[:blanks] + out + digits[blanks:]
	} else {
		out += digits
	}
	if p.point {
		if before, blank := strings.CutSuffix(out, " "); blank {
			out = before + "0"
		}
		out += "." + fraction + strings.Repeat("0", p.Scale-len(fraction))
	}
	return out + signOf(p.trailing, negative), nil
}

// layOut parts digits, which are padded with spaces, into the groups.
func (p Picture) layOut(digits string) string {
	var out []byte
	for i, group := range p.groups {
		if i > 0 && out[len(out)-1] >= '0' {
			out = append(out, ',')
		} else if i > 0 {
			out = append(out, ' ')
		}
		part := digits[:len(group)]
		if digits = digits[len(group):]; group[0] == '0' {
			part = strings.ReplaceAll(part, " ", "0")
		}
		out = append(out, part...)
	}
	return string(out)
}

func signOf(kind string, negative bool) string {
	switch {
	case kind == "":
		return ""
	case negative:
		return "-"
	case kind == "S":
		return "+"
	}
	return " "
}
