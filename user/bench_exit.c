// The tiny program that bench's fork_exec workload runs.

int main(void)
{
  return 0;
}
