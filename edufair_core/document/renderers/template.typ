// All content arrives as JSON strings, which typst never reads as markup.
#let report = json(bytes(sys.inputs.document))
#let (year, month, day) = report.date.split("-").map(int)
#let muted = luma(90)
#let verdict-colours = (
  gap: rgb("#D55E00"),
  within_tolerance: rgb("#0072B2"),
  inconclusive: luma(130),
)

#set document(
  title: report.title,
  author: report.authors,
  date: datetime(year: year, month: month, day: day),
)
#set page(
  paper: report.paper,
  margin: 2cm,
  footer: context text(8pt, muted, grid(
    columns: (1fr, auto),
    gutter: 1em,
    [EduFair · #report.title], counter(page).display("1 of 1", both: true),
  )),
)
#set text(font: "DejaVu Sans", size: 9pt, lang: "en")
#set par(leading: 0.7em)
#show heading: set block(above: 1.5em, below: 0.8em)

// A word too long for its line may break anywhere.
#let breakable(longer-than, body) = {
  show regex("\S{" + str(longer-than) + ",}"): word => {
    word.text.clusters().chunks(4).map(chunk => box(chunk.join())).join()
  }
  body
}

// Each column gets room for its longest word, and a share of the rest by how much text it holds.
#let column-widths(part, room) = {
  let least = part.longest_words.map(word => calc.min(measure(strong(word)).width + 9pt, room / 5))
  let spare = room - least.sum()
  if spare < 0pt { return least.map(width => width / 1pt * 1fr) }
  least.zip(part.shares).map(((width, share)) => width + spare * share / part.shares.sum())
}

#let lay-out(parts, outlined: true) = for (index, part) in parts.enumerate() {
  if part.kind == "heading" {
    breakable(40, heading(level: part.level, outlined: outlined, part.text))
  } else if part.kind == "paragraph" {
    // A paragraph that introduces a chart or a table stays with it.
    let leads = parts.at(index + 1, default: part).kind in ("figures", "table", "code")
    block(sticky: leads, breakable(65, par(part.text)))
  } else if part.kind == "bullets" and part.items.len() > 0 {
    breakable(65, list(spacing: 0.9em, ..part.items))
  } else if part.kind == "code" {
    block(width: 100%, inset: 6pt, fill: luma(245), raw(part.text, block: true))
  } else if part.kind == "callout" {
    let colour = verdict-colours.at(part.verdict)
    block(
      width: 100%,
      inset: 0.9em,
      breakable: false,
      fill: colour.lighten(92%),
      stroke: (left: 3pt + colour),
      breakable(65, {
        par(strong(part.headline))
        for sentence in part.sentences { par(sentence) }
      }),
    )
  } else if part.kind == "table" and part.rows.len() > 0 {
    set text(7pt)
    let longest = if part.header.len() > 2 { 26 } else { 65 }
    block(breakable: part.rows.len() > 13, layout(room => breakable(longest, table(
      columns: column-widths(part, room.width),
      stroke: (_, y) => (bottom: if y == 0 { 0.7pt } else { 0.3pt + luma(200) }),
      inset: 4pt,
      table.header(..part.header.map(strong)),
      ..part.rows.flatten(),
    ))))
  } else if part.kind == "figures" and part.figures.len() > 0 {
    grid(
      columns: (1fr,) * part.across,
      gutter: 8pt,
      ..part.figures.map(chart => block(breakable: false, breakable(35, {
        par(text(8.5pt, strong(chart.title)) + linebreak() + text(7pt, muted, chart.subtitle))
        image(bytes(chart.svg), format: "svg", width: 100%, alt: chart.alt)
      }))),
    )
  }
}

#let masthead = grid(
  columns: (1fr, auto),
  gutter: 1em,
  breakable(30, {
    title()
    text(muted, (..report.byline, report.date).join(" · "))
  }),
  if report.logo != none {
    image(bytes(report.logo), format: "svg", alt: (..report.byline, "logo").join(", "))
  },
)

#if report.cover.len() == 0 { masthead } else {
  // Page one must stand alone, so its type shrinks until it fits.
  let first(size) = {
    set text(size)
    show heading: set text(1.15 * size)
    masthead
    lay-out(report.cover, outlined: false)
  }
  layout(room => {
    let fits(size) = measure(first(size), width: room.width).height < room.height - 1em.to-absolute()
    let size = (9pt, 8.5pt, 8pt, 7.5pt, 7pt, 6.5pt).find(fits)
    first(if size == none { 6pt } else { size })
  })
  if report.body.len() > 0 {
    pagebreak(weak: true)
    breakable(65, outline(depth: 2, indent: 1.2em))
  }
}

#show heading.where(level: 1): set text(14pt)
#show heading.where(level: 1): set block(above: 1.8em)
#show heading.where(level: 2): set text(11pt)
#show heading.where(level: 3): set text(9pt)
#lay-out(report.body)
