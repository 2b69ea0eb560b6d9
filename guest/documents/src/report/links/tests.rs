use super::{Hyperlink, MAX_URL};

fn target(url: &str) -> Option<String> {
    Hyperlink::new(url).map(|link| link.0)
}

#[test]
fn only_web_and_mail_addresses_are_links() {
    for url in
        ["file:///a", "\\\\host\\a", "//host/a", "a.docx", "ms-word:x", " http://a", "éééé", "100%", "#a#b"]
    {
        assert_eq!(target(url), None, "{url}");
    }
}

#[test]
fn what_can_be_escaped_is() {
    for (url, expected) in [
        ("HTTPS://example.com/é \"x\"?a=1&b=%20", "https://example.com/%C3%A9%20%22x%22?a=1&b=%20"),
        ("http://a/100%", "http://a/100%25"),
        ("http://a/%2%zz%2f", "http://a/%252%25zz%2f"),
        ("http://a/#a#b", "http://a/#a%23b"),
        ("http://a?x[]=1", "http://a?x%5B%5D=1"),
        ("http://u@v:w@a:080/", "http://u%40v:w@a:80/"),
        ("http://a:/", "http://a/"),
        ("http://[::1]:8080/", "http://[::1]:8080/"),
        ("http://Bücher.example/", "http://xn--bcher-kva.example/"),
        ("http://пример.рф", "http://xn--e1afmkfd.xn--p1ai"),
        ("mailto:a+b@c.example?subject=50% #1", "mailto:a+b@c.example?subject=50%25%20%231"),
        ("mailto:a/b:c@d", "mailto:a%2Fb%3Ac@d"),
        ("mailto:?subject=a", "mailto:?subject=a"),
    ] {
        assert_eq!(target(url).as_deref(), Some(expected));
    }
}

#[test]
fn an_address_without_a_valid_host_is_no_link() {
    let hosts =
        ["", "h:PORT", "h:65536", "h:+1", "h:1:2", "[x", "[x]", "[::1]x", "a b", "a..b", ".", "-a", "a%20b"];
    for host in hosts.into_iter().chain(["{host}", "*.a", "a,b", "a\\@b", "u@", "ａ", &"a".repeat(64)]) {
        assert_eq!(target(&format!("http://{host}/")), None, "{host}");
    }
    for recipient in ["", "me", "@a", "a@", "a@b,c@d", "Me <a@b>", "a@b:c", "a@b c", "a@[b]", "?"] {
        assert_eq!(target(&format!("mailto:{recipient}")), None, "{recipient}");
    }
    assert_eq!(target(&format!("http://a/{}", "é".repeat(400))), None);
}

/// The grammar of RFC 3986, with the hosts and ports that .NET takes.
fn is_uri(url: &str) -> bool {
    let is_escape =
        |rest: &str| rest.get(..2).is_some_and(|two| two.bytes().all(|byte| byte.is_ascii_hexdigit()));
    let is_made_of = |text: &str, marks: &str| {
        text.chars().all(|character| character.is_ascii_alphanumeric() || marks.contains(character))
    };
    let (scheme, rest) = url.split_once(':').unwrap();
    let rest = if scheme == "mailto" { rest } else { &rest[2..] };
    let (authority, tail) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    let (user, server) = authority.split_once('@').unwrap_or(("", authority));
    let host_end = server.find(']').map(|end| end + 1).or(server.find(':')).unwrap_or(server.len());
    let (host, port) = server.split_at(host_end);
    let is_label =
        |label: &str| label.starts_with(char::is_alphanumeric) && label.len() < 64 && is_made_of(label, "-_");
    let has_host = match host.strip_prefix('[') {
        Some(literal) => literal.trim_end_matches(']').parse::<std::net::Ipv6Addr>().is_ok(),
        None if host.is_empty() => url.starts_with("mailto:?"),
        None => host.split_terminator('.').all(is_label),
    };
    has_host
        && (port.is_empty() || scheme != "mailto" && port[1..].parse::<u16>().is_ok())
        && is_made_of(user, "-._~!$&'()*+,;=:%")
        && is_made_of(&tail.replacen('#', "", 1), "-._~!$&'()*+,;=:%@/?")
        && url.split('%').skip(1).all(is_escape)
        && url.len() <= MAX_URL
}

#[test]
fn any_text_gives_a_valid_uri_or_no_link() {
    let pieces: Vec<_> = "a|b.c|host|u@h|1|80|99999|PORT|%|%2|%41|#|?|/|/|:|@|[|]|[::1]|.|-|_| |\\|\"|<|{|^|,|=|&|é|İ|中|🐝|\0|\n"
        .split('|')
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut links = 0;
    for _ in 0..20_000 {
        let mut url = String::from(random.choice(["http://", "HTTPS://a", "mailto:", "mailto:a@"]).unwrap());
        url.extend((0..random.usize(..8)).map(|_| *random.choice(&pieces).unwrap()));
        if let Some(made) = target(&url) {
            assert!(is_uri(&made), "{url:?} gave {made}");
            assert_eq!(target(&made).as_ref(), Some(&made), "{url:?}");
            links += 1;
        }
    }
    assert!(links > 2000, "{links}");
}
