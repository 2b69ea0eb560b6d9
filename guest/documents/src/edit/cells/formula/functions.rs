//! What a file needs to know of functions, by their English names.

/// They fetch from the network or other files, send values there, or run programs, in Excel, LibreOffice or
/// Google Sheets. INDIRECT can put the name of another file together.
const UNSAFE: &str = "CALL COPILOT CUBEKPIMEMBER CUBEMEMBER CUBEMEMBERPROPERTY CUBERANKEDMEMBER CUBESET CUBEVALUE DDE \
    DETECTLANGUAGE EVALUATE EXEC GOOGLEFINANCE GOOGLETRANSLATE IMAGE IMPORTCSV IMPORTDATA IMPORTFEED IMPORTHTML \
    IMPORTRANGE IMPORTTEXT IMPORTXML INDIRECT PY REGISTER REGISTER.ID RTD SQL.REQUEST STOCKHISTORY TRANSLATE WEBSERVICE";

/// Those that came after Excel 2007 and give one value. A file has `_xlfn.` before them.
const NEWER: &str = "ACOT ACOTH AGGREGATE ARABIC ARRAYTOTEXT BASE BETA.DIST BETA.INV BINOM.DIST BINOM.DIST.RANGE \
    BINOM.INV BITAND BITLSHIFT BITOR BITRSHIFT BITXOR CEILING.MATH CEILING.PRECISE CHISQ.DIST CHISQ.DIST.RT CHISQ.INV \
    CHISQ.INV.RT CHISQ.TEST COMBINA CONCAT CONFIDENCE.NORM CONFIDENCE.T COT COTH COVARIANCE.P COVARIANCE.S CSC CSCH DAYS \
    DECIMAL ENCODEURL ERF.PRECISE ERFC.PRECISE EXPON.DIST F.DIST F.DIST.RT F.INV F.INV.RT F.TEST FILTERXML FLOOR.MATH \
    FLOOR.PRECISE FORECAST.ETS FORECAST.ETS.CONFINT FORECAST.ETS.SEASONALITY FORECAST.ETS.STAT FORECAST.LINEAR \
    FORMULATEXT GAMMA GAMMA.DIST GAMMA.INV GAMMALN.PRECISE GAUSS HYPGEOM.DIST IFNA IFS IMCOSH IMCOT IMCSC IMCSCH IMSEC \
    IMSECH IMSINH IMTAN ISFORMULA ISOMITTED ISOWEEKNUM LAMBDA LET LOGNORM.DIST LOGNORM.INV MAXIFS MINIFS MODE.SNGL \
    NEGBINOM.DIST NORM.DIST NORM.INV NORM.S.DIST NORM.S.INV NUMBERVALUE PDURATION PERCENTILE.EXC PERCENTILE.INC PERCENTOF \
    PERCENTRANK.EXC PERCENTRANK.INC PERMUTATIONA PHI POISSON.DIST QUARTILE.EXC QUARTILE.INC RANK.AVG RANK.EQ REDUCE \
    REGEXEXTRACT REGEXREPLACE REGEXTEST RRI SEC SECH SHEET SHEETS SKEW.P STDEV.P STDEV.S SWITCH T.DIST T.DIST.2T \
    T.DIST.RT T.INV T.INV.2T T.TEST TEXTAFTER TEXTBEFORE TEXTJOIN UNICHAR UNICODE VALUETOTEXT VAR.P VAR.S WEIBULL.DIST \
    XLOOKUP XMATCH XOR Z.TEST";
/// The newer ones that give several values.
const NEWER_ARRAYS: &str = "BYCOL BYROW CHOOSECOLS CHOOSEROWS DROP EXPAND GROUPBY HSTACK MAKEARRAY MAP MODE.MULT MUNIT \
    PIVOTBY RANDARRAY SCAN SEQUENCE SORTBY TAKE TEXTSPLIT TOCOL TOROW TRIMRANGE UNIQUE VSTACK WRAPCOLS WRAPROWS";
const WORKSHEET_ARRAYS: &str = "FILTER SORT";
const OLDER_ARRAYS: &str = "FREQUENCY GROWTH LINEST LOGEST MINVERSE MMULT TRANSPOSE TREND";

/// They take one value for each argument, so a range there calls for an array formula.
const SCALAR: &str = "ABS DAY EXACT EXP FIND IF IFERROR IFNA INT ISBLANK ISERROR ISNA ISNUMBER ISTEXT LEFT LEN LN LOWER \
    MID MOD MONTH NOT POWER RIGHT ROUND ROUNDDOWN ROUNDUP SEARCH SQRT SUBSTITUTE TEXT TRIM UPPER VALUE WEEKDAY YEAR";

/// The least and most arguments of common functions. With another count, Excel calls the file corrupt.
const COUNTS: [(usize, usize, &str); 15] = [
    (0, 0, "FALSE NA NOW PI RAND TODAY TRUE"),
    (0, 1, "COLUMN ROW"),
    (
        1,
        1,
        "ABS CHAR CLEAN CODE COLUMNS COS COUNTBLANK DATEVALUE DAY EXP HOUR INT ISBLANK ISERR ISERROR ISEVEN ISNA \
        ISNUMBER ISODD ISTEXT LEN LN LOG10 LOWER MINUTE MONTH NOT PROPER ROWS SECOND SIGN SIN SQRT TAN TRANSPOSE TRIM \
        UPPER VALUE YEAR",
    ),
    (1, 2, "HYPERLINK IRR LEFT LOG RIGHT TRUNC WEEKDAY WEEKNUM"),
    (
        1,
        255,
        "AND AVERAGE CONCAT CONCATENATE COUNT COUNTA MAX MEDIAN MIN OR PRODUCT STDEV SUM SUMPRODUCT VAR",
    ),
    (
        2,
        2,
        "CEILING COUNTIF DAYS EDATE EOMONTH EXACT FLOOR IFERROR IFNA LARGE MOD MROUND POWER RANDBETWEEN REPT ROUND \
        ROUNDDOWN ROUNDUP SMALL TEXT",
    ),
    (2, 3, "AVERAGEIF FIND IF LOOKUP MATCH NETWORKDAYS RANK SEARCH SUMIF WORKDAY YEARFRAC"),
    (2, 4, "INDEX"),
    (2, 255, "CHOOSE COUNTIFS IFS NPV SUBTOTAL"),
    (3, 3, "DATE DATEDIF MID TIME"),
    (3, 4, "HLOOKUP SUBSTITUTE VLOOKUP"),
    (3, 5, "FV NPER OFFSET PMT PV"),
    (3, 6, "RATE XLOOKUP"),
    (3, 255, "AVERAGEIFS LET MAXIFS MINIFS SUMIFS SWITCH TEXTJOIN"),
    (4, 4, "REPLACE"),
];

fn is_among(list: &str, name: &str) -> bool {
    list.split(' ').any(|known| known == name)
}

/// In upper case, and without the prefixes that a file gives it.
pub fn bare(name: &str) -> String {
    let mut rest = name;
    while let Some((_, after)) = rest
        .split_once('.')
        .filter(|(prefix, _)| is_among("_xlfn _xlws _xleta _xludf", &prefix.to_lowercase()))
    {
        rest = after;
    }
    rest.to_uppercase()
}

/// Other programs put prefixes of their own before a name, and `_xll.` calls an add-in.
pub fn is_unsafe(name: &str) -> bool {
    let mut endings = std::iter::successors(Some(name), |name| Some(name.split_once('.')?.1));
    endings.any(|ending| {
        is_among(UNSAFE, ending) || ending.starts_with("_XLL.") || ending.starts_with("_XLDUDF")
    })
}

/// The name as a file must have it.
pub fn stored(name: &str) -> String {
    match name {
        _ if is_among(WORKSHEET_ARRAYS, name) => format!("_xlfn._xlws.{name}"),
        _ if is_among(NEWER, name) || is_among(NEWER_ARRAYS, name) => format!("_xlfn.{name}"),
        _ => name.into(),
    }
}

pub fn gives_array(name: &str) -> bool {
    [NEWER_ARRAYS, WORKSHEET_ARRAYS, OLDER_ARRAYS].iter().any(|list| is_among(list, name))
}

pub fn takes_single_values(name: &str) -> bool {
    is_among(SCALAR, name)
}

pub fn argument_counts(name: &str) -> (usize, usize) {
    COUNTS
        .iter()
        .find(|(.., names)| is_among(names, name))
        .map_or((0, 255), |(least, most, _)| (*least, *most))
}
