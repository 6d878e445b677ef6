package sparkfunc

import (
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/internal/spark"
)

var urlFunctions = []spark.Function{
	define("parse_url", parseURL, text, text, text),
	define("url_decode", func(a arguments) (any, error) {
		decoded, err := url.QueryUnescape(a.text(0))
		if err != nil {
			return nil, fault.Invalid("%.80q is not an encoded URL: %v", a.text(0), err)
		}
		return mendUTF8(decoded), nil
	}, text, text),
}

// The grammar of RFC 2396, with the additions of Java's URI. Unlike Go's, it refuses a space or a stray % anywhere.
const (
	unreserved = `[\w.!~*'()-]|%[[:xdigit:]]{2}|[^\x00-\x{a0}\p{Z}]`
	anyText    = `(?:` + unreserved + `|[;/?:@&=+$,\[\]])*`
	pathText   = `(?:` + unreserved + `|[;/:@&=+$,])*`
	label      = `[[:alnum:]](?:[[:alnum:]-]*[[:alnum:]])?`
	userText   = `(?:` + unreserved + `|[;:&=+$,])*`
)

var (
	urlForm       = regexp.MustCompile(`(?s)^(?:([^:/?#]*):)?(([^?#]*)(?:\?([^#]*))?)(?:#(.*))?$`)
	schemeForm    = regexp.MustCompile(`^[[:alpha:]][[:alnum:]+.-]*$`)
	anyForm       = regexp.MustCompile(`^` + anyText + `$`)
	pathForm      = regexp.MustCompile(`^` + pathText + `$`)
	serverForm    = regexp.MustCompile(`^(?:(` + userText + `)@)?(\[[[:xdigit:]:.]+\]|[[:alnum:].-]+)(?::(\d*))?$`)
	hostNameForm  = regexp.MustCompile(`^(?:` + label + `|(?:` + label + `\.)+[[:alpha:]](?:[[:alnum:]-]*[[:alnum:]])?)\.?$`)
	dottedQuad    = regexp.MustCompile(`^(?:0*(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}0*(?:25[0-5]|2[0-4]\d|1?\d?\d)$`)
	zonedIPv6Form = regexp.MustCompile(`\[[^\]]*%`)
)

func parseURL(a arguments) (any, error) {
	parts, ok := urlParts(a.text(0))
	if zonedIPv6Form.MatchString(parts["AUTHORITY"]) {
		return nil, fault.Unsupported("an IPv6 address with a zone is not supported: %.80q", a.text(0))
	}
	part, found := parts[a.text(1)]
	return orNull(part, ok && found, nil)
}

// urlParts returns those that a URL has, under Spark's names for them, and whether it is well-formed.
func urlParts(s string) (parts map[string]string, ok bool) {
	parts = map[string]string{}
	at := urlForm.FindStringSubmatchIndex(s)
	for i, name := range []string{1: "PROTOCOL", 3: "PATH", 4: "QUERY", 5: "REF"} {
		if name != "" && at[2*i] >= 0 {
			parts[name] = s[at[2*i]:at[2*i+1]]
		}
	}
	scheme, hasScheme := parts["PROTOCOL"]
	afterScheme := s[at[4]:at[5]]
	ok = (!hasScheme || schemeForm.MatchString(scheme)) && anyForm.MatchString(parts["REF"])
	if hasScheme && !strings.HasPrefix(afterScheme, "/") { // As in mailto:a@b.
		delete(parts, "PATH")
		delete(parts, "QUERY")
		return parts, ok && afterScheme != "" && anyForm.MatchString(afterScheme)
	}
	if rest, hasAuthority := strings.CutPrefix(parts["PATH"], "//"); hasAuthority {
		authority, _, _ := strings.Cut(rest, "/")
		if parts["PATH"] = rest[len(authority):]; authority != "" {
			ok = addAuthority(parts, authority) && ok
		} else if at[4]+len("//") == len(s) {
			ok = false
		}
	}
	parts["FILE"] = parts["PATH"]
	if query, hasQuery := parts["QUERY"]; hasQuery {
		parts["FILE"] += "?" + query
	}
	return parts, ok && pathForm.MatchString(parts["PATH"]) && anyForm.MatchString(parts["QUERY"])
}

// addAuthority adds a host only if it is an address or a strict name, which has no underscore.
func addAuthority(parts map[string]string, authority string) (ok bool) {
	parts["AUTHORITY"] = authority
	if server := serverForm.FindStringSubmatch(authority); server != nil {
		host := server[2]
		address, _ := netip.ParseAddr(strings.Trim(host, "[]"))
		_, badPort := strconv.ParseInt("0"+server[3], 10, 32)
		if badPort == nil && (address.Is6() || dottedQuad.MatchString(host) || hostNameForm.MatchString(host)) {
			if parts["HOST"] = host; strings.Contains(authority, "@") {
				parts["USERINFO"] = server[1]
			}
			return true
		}
	}
	return pathForm.MatchString(authority)
}
