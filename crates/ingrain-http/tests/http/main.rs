//! The service, called with no socket. Section numbers are those of RFC 9110.

mod bodies;
mod codings;
mod conditions;
mod live;
mod routes;
mod sites;
mod support;
