//! Links the library as a component. Cargo would drop link-time optimisation for a crate that is both.

use rootbound_tables as _;
