package telemetry

import (
	"log/slog"
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Scrape answers Prometheus. Unless named, the answer has only totals.
func (t *Telemetry) Scrape(w http.ResponseWriter, r *http.Request, named bool) {
	registry := prometheus.NewRegistry()
	prometheus.WrapRegistererWithPrefix("kiln_", registry).MustRegister(
		scraped{t.report(r.Context(), named)}, collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), collectors.NewGoCollector())
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{
		ErrorHandling: promhttp.ContinueOnError, ErrorLog: slog.NewLogLogger(t.config.Logger.Handler(), slog.LevelWarn),
	}).ServeHTTP(w, r)
}

// scraped describes nothing in advance, since guests choose their own labels.
type scraped struct{ *Report }

func (scraped) Describe(chan<- *prometheus.Desc) {}

func (s scraped) Collect(metrics chan<- prometheus.Metric) {
	for family, points := range s.families {
		name := prometheusName(family.Name) + map[string]string{"s": "_seconds", "By": "_bytes"}[family.Unit]
		if family.Kind == Counter {
			name += "_total"
		}
		for _, p := range points {
			labels := prometheus.Labels{}
			for _, attr := range p.attrs {
				labels[prometheusName(string(attr.Key))] = attr.Value.String()
			}
			desc := prometheus.NewDesc(name, family.Help, nil, labels)
			metric, err := p.metric(desc, family.Kind)
			if err != nil {
				metric = prometheus.NewInvalidMetric(desc, err)
			}
			metrics <- metric
		}
	}
}

func prometheusName(name string) string {
	return strings.ReplaceAll(strings.TrimPrefix(name, "kiln."), ".", "_")
}

func (p point) metric(desc *prometheus.Desc, kind Kind) (prometheus.Metric, error) {
	switch kind {
	case Counter:
		return prometheus.NewConstMetric(desc, prometheus.CounterValue, p.value)
	case Gauge:
		return prometheus.NewConstMetric(desc, prometheus.GaugeValue, p.value)
	}
	buckets, below := map[float64]uint64{}, uint64(0)
	for i, bound := range p.bounds {
		below += p.buckets[i]
		buckets[bound] = below
	}
	return prometheus.NewConstHistogram(desc, p.count, p.sum, buckets)
}
