// All content arrives as JSON strings, which typst never reads as markup.
#let report = json(bytes(sys.inputs.document))
#let (year, month, day) = report.date.split("-").map(int)
#let (ink, muted, accent, rule, panel) = (
  ("ink", "muted", "accent", "rule", "panel").map(name => rgb(report.colours.at(name)))
)
#let verdict-colours(verdict) = report.verdicts.at(verdict).map(rgb)
#let (paper-width, paper-height) = report.paper.map(side => side * 1pt)
#let text-width = report.width * 1pt
#let between-blocks = 11pt
#let above-heading = 19pt

#set document(
  title: report.title,
  author: report.authors,
  date: datetime(year: year, month: month, day: day),
)
#set page(
  width: paper-width,
  height: paper-height,
  margin: (
    x: (paper-width - text-width) / 2,
    top: report.margins.first() * 1pt,
    bottom: report.margins.last() * 1pt,
  ),
  footer: context text(7.5pt, muted, grid(
    columns: (1fr, auto),
    gutter: 1em,
    [EduFair · #report.title], counter(page).display("1 of 1", both: true),
  )),
)
#set text(ink, font: "DejaVu Sans", size: 9pt, lang: "en")
#set par(leading: 0.62em, spacing: 1em)
#set block(spacing: between-blocks)
#show title: set text(report.title_size * 1pt, accent)
#show heading: set block(above: above-heading, below: between-blocks)
#show heading.where(level: 1): set text(12.5pt, accent)
#show heading.where(level: 2): set text(10.5pt)
#show heading.where(level: 3): set text(9pt)

// A word too long for its line may break anywhere.
#let breakable(longer-than, body) = {
  show regex("\S{" + str(longer-than) + ",}"): word => {
    word.text.clusters().chunks(4).map(chunk => box(chunk.join())).join()
  }
  body
}

// Each column gets room for its longest word, and a share of the rest by how much text it holds.
#let column-widths(part, words) = {
  // With two columns there is room to keep a file's checksum on one line.
  let most = if words.len() > 2 { text-width / 5 } else { 0.75 * text-width }
  let least = words.map(word => calc.min(word, most))
  let spare = text-width - least.sum()
  if spare < 0pt { return least.map(width => text-width * (width / least.sum())) }
  least.zip(part.shares).map(((width, share)) => width + spare * share / part.shares.sum())
}

#let callout(part) = {
  let (colour, tint) = verdict-colours(part.verdict)
  block(
    width: 100%,
    inset: if part.large { 12pt } else { 8pt },
    breakable: part.sentences.len() > 3,
    fill: tint,
    stroke: (left: 3pt + colour),
    breakable(40, {
      let headline = text(if part.large { 12.5pt } else { 9pt }, strong(part.headline))
      block(below: if part.large { 11pt } else { 9pt }, par(headline))
      for sentence in part.sentences { par(sentence) }
    }),
  )
}

#let tiles(part) = grid(
  columns: part.shares.map(share => share * 1fr),
  gutter: 6pt,
  fill: panel,
  inset: 8pt,
  ..part.items.map(((figure, label)) => breakable(18, {
    set par(spacing: 0.85em)
    par(text(14pt, accent, strong(figure)))
    par(text(8pt, muted, label))
  })),
)

#let rows(part) = {
  set text(if part.header.len() > 6 { 7pt } else { 8pt })
  block(breakable: part.rows.len() > 6, context {
    let words = part.longest_words.map(word => measure(strong(word)).width + 9pt)
    let widths = column-widths(part, words)
    // Where a column is too narrow for its longest word, words that are nearly as long may break.
    let fitted(column, body) = {
      let room = widths.at(column) / words.at(column)
      let letters = part.longest_words.at(column).clusters().len()
      if room >= 1 { body } else { breakable(calc.max(5, int(0.9 * room * letters)), body) }
    }
    table(
      columns: widths,
      stroke: (_, y) => (bottom: if y == 0 { 0.7pt + ink } else { 0.4pt + rule }),
      fill: (_, y) => if y - 1 in part.gaps { verdict-colours("gap").last() },
      inset: (x: 4pt, y: 3.4pt),
      table.header(..part.header.enumerate().map(((at, name)) => fitted(at, strong(name)))),
      // Only a cell that might be taller than a page may run over its end.
      ..part.rows.map(row => row.enumerate().map(((at, cell)) => {
        table.cell(breakable: cell.len() > 600, fitted(at, cell))
      })).flatten(),
    )
  })
}

// Each row of charts is a block, so that a page can end between two rows.
#let charts(part) = for row in part.figures.chunks(part.across) {
  block(breakable: false, grid(
    columns: (1fr,) * part.across,
    column-gutter: report.gutter * 1pt,
    ..row.map(chart => breakable(35, {
      par(leading: 0.5em, text(strong(chart.title)) + linebreak() + text(8pt, muted, chart.subtitle))
      block(above: 5pt, image(bytes(chart.svg), format: "svg", width: 100%, alt: chart.alt))
    })),
  ))
}

#let lay-out(parts, outlined: true) = for (index, part) in parts.enumerate() {
  if part.kind == "heading" {
    breakable(40, heading(level: part.level, outlined: outlined, part.text))
  } else if part.kind == "paragraph" {
    // A paragraph that introduces a chart or a table stays with it.
    let leads = parts.at(index + 1, default: part).kind in ("figures", "table", "code")
    set text(8pt, muted) if part.quiet
    block(sticky: leads, breakable(65, par(part.text)))
  } else if part.kind == "bullets" {
    let listed = if part.numbered { enum.with(numbering: n => strong[#n.]) } else { list }
    block(breakable(65, listed(spacing: 8.5pt, ..part.items)))
  } else if part.kind == "code" {
    // A line must not end between the hyphens of an option and its name.
    show regex("--[a-z-]{1,30}"): box
    block(width: 100%, inset: 6pt, fill: panel, raw(part.text, block: true))
  } else {
    (callout: callout, tiles: tiles, table: rows, figures: charts).at(part.kind)(part)
  }
}

#let masthead = grid(
  columns: (1fr, auto),
  gutter: 1em,
  breakable(30, {
    block(below: 9pt, title())
    text(muted, report.byline.join(" · "))
  }),
  if report.logo != none {
    image(bytes(report.logo), format: "svg", alt: (..report.byline.slice(0, -1), "logo").join(", "))
  },
)

#let contents = context {
  let chapters = query(heading.where(level: 1, outlined: true))
  heading(outlined: false)[The evidence]
  set text(8pt)
  show outline.entry: set block(spacing: 6pt)
  grid(
    columns: (1fr, 1fr),
    column-gutter: 2em,
    ..chapters
      .chunks(calc.ceil(chapters.len() / 2))
      .map(own => outline(title: none, target: selector.or(..own.map(one => one.location())))),
  )
}

#if "measure" in report {
  context {
    let height(body) = measure(body, width: text-width).height.pt()
    let above(part) = if part.kind == "heading" { above-heading } else { between-blocks }
    let heights = report.measure.map(part => above(part).pt() + height(lay-out((part,))))
    [#metadata((height(masthead), ..heights)) <heights>]
  }
} else {
  block(masthead)
  for parts in report.brief {
    lay-out(parts, outlined: false)
    pagebreak(weak: true)
  }
  set block(spacing: 9pt)
  show heading: set block(above: 16pt, below: 9pt)
  if report.brief.len() > 0 and report.body.any(part => part.kind == "heading") { contents }
  lay-out(report.body)
}
