package bucket

import (
	"cmp"
	"strings"
)

// Overrides are the settings of one bucket. Those that are empty are taken from the [Options], but
// credentials are never mixed: a bucket that has any of its own inherits none, and no role.
type Overrides struct {
	S3    S3Options    `yaml:"s3"`
	GCS   GCSOptions   `yaml:"gcs"`
	Azure AzureOptions `yaml:"azure"`
}

// settingsOf returns the options with a bucket's overrides applied.
func (o Options) settingsOf(at address) Overrides {
	own := o.overridesOf(at)
	return Overrides{own.S3.over(o.S3), own.GCS.over(o.GCS), own.Azure.over(o.Azure.resolve(at.host))}
}

func (o Options) overridesOf(at address) Overrides {
	account, _, _ := strings.Cut(at.host, ".")
	if account == "" {
		return o.Buckets[strings.ToLower(at.bucket)]
	}
	for _, name := range []string{at.bucket + "@" + account, at.bucket, account} {
		// Another account may have a container of the same name.
		if own, ok := o.Buckets[name]; ok && strings.EqualFold(cmp.Or(own.Azure.account(), account), account) {
			return own
		}
	}
	return Overrides{}
}

func (o S3Options) over(general S3Options) S3Options {
	if o.Endpoint == "" {
		o.Endpoint, o.VirtualHosted = general.Endpoint, o.VirtualHosted || general.VirtualHosted
	}
	if o.Profile == "" && o.AccessKeyID == "" && o.SecretAccessKey == "" && !o.Anonymous {
		o.Profile, o.AccessKeyID, o.SecretAccessKey, o.SessionToken = general.Profile, general.AccessKeyID, general.SecretAccessKey, general.SessionToken
		if o.RoleARN == "" {
			o.RoleARN, o.ExternalID, o.Anonymous = general.RoleARN, cmp.Or(o.ExternalID, general.ExternalID), general.Anonymous
		}
	}
	o.Region, o.RequesterPays = cmp.Or(o.Region, general.Region), o.RequesterPays || general.RequesterPays
	return o
}

func (o GCSOptions) over(general GCSOptions) GCSOptions {
	if o.CredentialsFile == "" && !o.Anonymous {
		o.CredentialsFile, o.Anonymous = general.CredentialsFile, general.Anonymous
	}
	o.Endpoint, o.BillingProject = cmp.Or(o.Endpoint, general.Endpoint), cmp.Or(o.BillingProject, general.BillingProject)
	return o
}

func (o AzureOptions) over(general AzureOptions) AzureOptions {
	if account := o.account(); account != "" && !strings.EqualFold(account, general.Account) {
		general = AzureOptions{Account: account, Endpoint: usualEndpoint(account)} // The rest is for another account.
	}
	if !o.hasCredentials() {
		o.Key, o.SASToken, o.ConnectionString, o.Anonymous = general.Key, general.SASToken, general.ConnectionString, general.Anonymous
	}
	o.Account, o.Endpoint = general.Account, cmp.Or(o.Endpoint, general.Endpoint)
	return o
}
