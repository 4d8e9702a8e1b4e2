// Splitting a line into tokens, and expanding a word when its command runs.
// Both go through the same reading of quotes, so they cannot disagree.
#include "user/sh/shell.h"

#define BLANKS " \t"
#define PUNCTUATION "|&;()<>"

// Where one symbol begins another, the longer comes first.
static const struct symbol {
  const char *text;
  enum token_kind kind;
} symbols[] = {
    {"||", TOKEN_OR},   {"&&", TOKEN_AND},      {">>", TOKEN_APPEND},    {">&", TOKEN_COPY},
    {"|", TOKEN_PIPE},  {";", TOKEN_SEMICOLON}, {"&", TOKEN_BACKGROUND}, {"(", TOKEN_OPEN},
    {")", TOKEN_CLOSE}, {"<", TOKEN_READ},      {">", TOKEN_WRITE},
};

struct cursor {
  const char *next;
  char quote; // the one that is open, or 0
};

enum piece {
  PIECE_END = -1,
  PIECE_STATUS = -2,
  PIECE_LAST_JOB = -3,
};

// Returns the word's next byte, or an enum piece.
static int word_next(struct cursor *at)
{
  for (;;) {
    char c = at->next[0];
    if (c == '\0' || (!at->quote && strchr(BLANKS PUNCTUATION, c)))
      return PIECE_END;
    char after = *++at->next;
    if (c == at->quote) {
      at->quote = 0;
    } else if (!at->quote && strchr("'\"", c)) {
      at->quote = c;
    } else if (at->quote != '\'' && c == '$' && strchr("?!", after)) {
      at->next++;
      return after == '?' ? PIECE_STATUS : PIECE_LAST_JOB;
    } else if (c == '\\' && (at->quote ? at->quote == '"' && strchr("\"\\$", after) : after != 0)) {
      at->next++;
      return (uchar)after;
    } else {
      return (uchar)c;
    }
  }
}

char *word_expand(const struct token *word, char *to, long room)
{
  const char *limit = to + room;
  struct cursor at = {word->start, 0};
  int piece;
  while (to < limit && (piece = word_next(&at)) != PIECE_END) {
    if (piece >= 0)
      *to++ = (char)piece;
    else
      to += snprintf(to, limit - to, "%d", piece == PIECE_STATUS ? shell.status : shell.last_job);
  }
  if (to >= limit) {
    shell_error("command longer than %d bytes after expansion", LINE_SIZE - 1);
    return 0;
  }
  *to++ = '\0';
  return to;
}

static bool symbol_read(struct token *token)
{
  const char *text = token->start;
  bool numbered = strchr("012", text[0]) && strchr("<>", text[1]);
  text += numbered;
  for (uint i = 0; i < sizeof symbols / sizeof symbols[0]; i++) {
    uint length = strlen(symbols[i].text);
    if (memcmp(text, symbols[i].text, length) == 0) {
      token->kind = symbols[i].kind;
      token->fd = numbered ? token->start[0] - '0' : token->kind != TOKEN_READ;
      token->end = text + length;
      return true;
    }
  }
  return false;
}

static bool word_read(struct token *token)
{
  struct cursor at = {token->start, 0};
  while (word_next(&at) != PIECE_END)
    continue;
  token->kind = TOKEN_WORD;
  token->end = at.next;
  if (at.quote)
    shell_error("syntax error: missing closing %c", at.quote);
  return !at.quote;
}

const struct token *line_split(const char *line)
{
  static struct token *tokens;
  free(tokens);
  tokens = shell_allocate((strlen(line) + 1) * sizeof *tokens);
  for (struct token *token = tokens; token; line = token++->end) {
    while (strchr(BLANKS, *line))
      line++;
    *token = (struct token){.kind = TOKEN_END, .start = line, .end = line};
    if (*line == '\0' || *line == '#')
      return tokens;
    if (!symbol_read(token) && !word_read(token))
      break;
  }
  return 0;
}
