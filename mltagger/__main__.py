from mltagger.cli import main

main()
