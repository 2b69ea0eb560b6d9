//! The HTTP server, run as operators run it and spoken to over loopback.

mod client;
mod server;

mod access;
mod clients;
mod confinement;
mod fairness;
mod limits;
mod monitoring;
mod protocol;
mod queues;
mod replicas;
mod revisions;
mod starting;
mod stopping;
mod tenants;
mod tokens;
