// Package kerberos signs in to Kerberos, by a keytab or a ticket cache, and stays signed in.
//
// Its errors name the file and the cause. They quote no key, and wrap nothing, so that a missing
// keytab is not taken for a missing table.
package kerberos

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"

	"hudiflight/internal/fault"
	"hudiflight/internal/textfile"
)

// retryPause keeps a KDC that is down, or that counts wrong keys, from being asked for each connection.
const retryPause = 2 * time.Second

// Options say whom to sign in as. What is empty comes from where MIT's tools look.
type Options struct {
	// Keytab is a file of keys, or else KRB5_CLIENT_KTNAME is. Without one, TicketCache is used.
	Keytab string
	// Principal is needed only if the keytab has several. Its realm may be left out.
	Principal string
	// TicketCache is a file that kinit wrote. The default is KRB5CCNAME, or /tmp/krb5cc_UID.
	TicketCache string
	// Config is a krb5.conf. The default is KRB5_CONFIG, or /etc/krb5.conf.
	Config string
}

func (o Options) withDefaults() Options {
	if o.TicketCache == "" {
		o.Keytab = cmp.Or(o.Keytab, os.Getenv("KRB5_CLIENT_KTNAME"))
	}
	o.Keytab = strings.TrimPrefix(o.Keytab, "FILE:")
	o.TicketCache = strings.TrimPrefix(cmp.Or(o.TicketCache, os.Getenv("KRB5CCNAME"), fmt.Sprint("/tmp/krb5cc_", os.Getuid())), "FILE:")
	o.Config = cmp.Or(o.Config, os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf")
	return o
}

var logins sync.Map // of *login, by Options

// Client returns a client whose ticket is valid now. Call it for each new connection: it asks the
// KDC only when a ticket has lived half of its life, and callers with equal options share one.
// Do not Destroy the client.
func Client(options Options) (*client.Client, error) {
	options = options.withDefaults()
	shared, _ := logins.LoadOrStore(options, &login{options: options})
	signedIn, err := shared.(*login).current()
	if err != nil {
		return nil, errors.New("cannot sign in to Kerberos: " + err.Error())
	}
	return signedIn, nil
}

// A login holds one principal's ticket.
type login struct {
	options Options

	mu      sync.Mutex
	held    *ticket // nil until the first success
	failure error   // of the last refresh
	due     time.Time
	renewal *time.Timer
}

func (l *login) current() (*client.Client, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !time.Now().Before(l.due) {
		l.refresh()
	}
	if l.held == nil || l.held.expired() {
		return nil, cmp.Or(l.failure, errors.New("the ticket has expired; check this machine's clock"))
	}
	return l.held.client, nil
}

// refresh gets a newer ticket. If it cannot, the one that is held serves until it expires.
func (l *login) refresh() {
	var next *ticket
	if next, l.failure = l.obtain(); next != nil {
		l.held = next
	}
	l.due = time.Now().Add(retryPause)
	if l.held == nil || l.held.expired() {
		return
	}
	if halfway := l.held.halfway(); halfway.After(l.due) {
		l.due = halfway
	}
	// A keytab can sign in at any time, but an expired ticket cannot be renewed. So that must
	// happen while nobody connects, too.
	if l.options.Keytab == "" && l.held.renewable() {
		if l.renewal != nil {
			l.renewal.Stop()
		}
		l.renewal = time.AfterFunc(time.Until(l.due), func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.refresh()
		})
	}
}

// obtain reads every file again, since any may have been replaced. It can return the best ticket
// that there is together with the reason why there is no better one.
func (l *login) obtain() (_ *ticket, err error) {
	defer fault.Recover(&err) // It also runs in a timer's goroutine.
	settings, err := readConfig(l.options.Config)
	if err != nil {
		return nil, err
	} else if l.options.Keytab != "" {
		return signIn(l.options.Keytab, l.options.Principal, settings)
	}
	best, err := readCache(l.options.TicketCache, l.options.Principal, settings)
	if l.held != nil && !l.held.expired() && (err != nil || l.held.EndTime.After(best.EndTime)) {
		best = l.held
	} else if err != nil {
		return nil, err
	}
	if !best.renewable() || time.Now().Before(best.halfway()) {
		return best, nil
	}
	renewed, err := best.renew()
	return cmp.Or(renewed, best), err
}

// unknownLines matches lines that are usual in a krb5.conf, but that gokrb5 takes for errors.
var unknownLines = regexp.MustCompile(`(?m)^\s*(include(dir)?\s|dns_canonicalize_hostname\b).*$`)

func readConfig(name string) (*config.Config, error) {
	text, err := textfile.Read(name)
	if err != nil {
		return nil, fmt.Errorf("%w; set kerberos.config or KRB5_CONFIG to the realm's krb5.conf", err)
	}
	settings, err := config.NewFromString(unknownLines.ReplaceAllString(string(text), ""))
	if err != nil && !errors.As(err, new(config.UnsupportedDirective)) {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return settings, nil
}
