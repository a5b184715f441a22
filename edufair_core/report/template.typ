// All content arrives as JSON strings, which typst never reads as markup.
#let report = json(bytes(sys.inputs.document))
#let (year, month, day) = report.date.split("-").map(int)
#let muted = luma(90)
#let verdict-colours = (
  gap: rgb("#D55E00"),
  within_tolerance: rgb("#0072B2"),
  inconclusive: luma(130),
)

#set document(title: report.title, date: datetime(year: year, month: month, day: day))
#set page(
  paper: "a4",
  margin: 2cm,
  footer: context text(8pt, muted)[
    EduFair · #report.title #h(1fr) #counter(page).display("1 of 1", both: true)
  ],
)
#set text(font: "DejaVu Sans", size: 9pt, lang: "en")
#set par(leading: 0.7em)
#show heading: set block(above: 1.6em, below: 0.9em)
#show heading.where(level: 1): set text(13pt)
#show heading.where(level: 2): set text(10pt)

// Each column gets room for its longest word, and a share of the rest by how much text it holds.
#let column-widths(part, room) = {
  let least = part.longest_words.map(word => calc.min(measure(strong(word)).width + 9pt, room / 5))
  let spare = room - least.sum()
  if spare < 0pt { return least.map(width => width / 1pt * 1fr) }
  least.zip(part.shares).map(((width, share)) => width + spare * share / part.shares.sum())
}

#title()
#text(muted, report.date)

#for part in report.blocks {
  if part.kind == "heading" {
    if part.new_page { pagebreak(weak: true) }
    heading(level: part.level, part.text)
  } else if part.kind == "paragraph" {
    par(part.text)
  } else if part.kind == "bullets" {
    list(spacing: 0.9em, ..part.items)
  } else if part.kind == "verdict" {
    let colour = verdict-colours.at(part.verdict)
    block(
      width: 100%,
      inset: 9pt,
      breakable: false,
      fill: colour.lighten(92%),
      stroke: (left: 3pt + colour),
      {
        par(strong(part.headline))
        for sentence in part.sentences { par(sentence) }
      },
    )
  } else if part.kind == "table" and part.rows.len() > 0 {
    set text(7pt)
    block(breakable: part.rows.len() > 9, layout(room => table(
      columns: column-widths(part, room.width),
      stroke: (_, y) => (bottom: if y == 0 { 0.7pt } else { 0.3pt + luma(200) }),
      inset: 4pt,
      table.header(..part.header.map(strong)),
      ..part.rows.flatten(),
    )))
  } else if part.kind == "figures" {
    grid(
      columns: (1fr,) * part.across,
      gutter: 8pt,
      ..part.figures.map(chart => block(breakable: false, {
        par(text(8.5pt, strong(chart.title)) + linebreak() + text(7pt, muted, chart.subtitle))
        image(bytes(chart.svg), format: "svg", width: 100%, alt: chart.alt)
      })),
    )
  }
}
